import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Language } from "@dakik/client/notification/v1/settings";
import { Alert, Button, FileButton, Group, Input, Radio, Stack, Text } from "@mantine/core";
import { CircleAlert, ImagePlus } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../../shared/ActionButton";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { formatNumber } from "../../shared/format";
import { QueryState } from "../../shared/QueryState";
import { useAction } from "../../shared/useAction";
import { type ImageKind, imageKinds, imageLine, imageName } from "./imageText";

const { deleteImage, listImages, uploadImage } = NotificationService.method;
const maxBytes = 2 ** 20;

interface Props {
  /** That of the mails. */
  language: Language;
  /** Puts an image's line into the greeting. An upload does so by itself. */
  onInsert: (line: string) => void;
}

type Insert = (image: { name: string; width: number }) => void;

export function Images({ language, onInsert }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const query = useQuery(listImages, {});
  const [deleting, setDeleting] = useState<string>();
  const [kind, setKind] = useState<ImageKind>("logo");
  const insert: Insert = (image) => onInsert(imageLine(image, kind, language));

  return (
    <Stack role="group" aria-label={t("images.title")} gap="xs">
      <div>
        <Input.Label labelElement="div">{t("images.title")}</Input.Label>
        <Input.Description>{t("images.hint")}</Input.Description>
      </div>

      <Radio.Group aria-label={t("images.kind")} value={kind} onChange={(value) => setKind(value as ImageKind)}>
        <Group>
          {imageKinds.map((value) => (
            <Radio key={value} value={value} label={t(`images.${value}`)} />
          ))}
        </Group>
      </Radio.Group>

      <QueryState query={query}>
        {({ images }) => (
          <>
            {images.map(({ name, width, height, size }) => (
              <Group key={name} role="group" aria-label={name} gap="xs">
                <Text flex="1 1 9rem" miw={0}>
                  <b>{name}</b>{" "}
                  <Text span c="dimmed" size="xs" style={{ whiteSpace: "nowrap" }}>
                    {width} × {height}, {formatNumber(Math.ceil(size / 1000), { style: "unit", unit: "kilobyte" })}
                  </Text>
                </Text>
                <Button size="xs" variant="default" onClick={() => insert({ name, width })}>
                  {t("images.insert")}
                </Button>
                <Button size="xs" variant="default" onClick={() => setDeleting(name)}>
                  {t("images.delete")}
                </Button>
              </Group>
            ))}

            <Upload taken={images.map(({ name }) => name)} onInsert={insert} />
          </>
        )}
      </QueryState>

      {deleting && (
        <ConfirmDialog
          method={deleteImage}
          request={{ name: deleting }}
          title={t("images.deleteTitle", { name: deleting })}
          confirm={t("images.delete")}
          done={t("images.deleted")}
          danger
          onClose={() => setDeleting(undefined)}
        >
          <Text>{t("images.deleteHint")}</Text>
        </ConfirmDialog>
      )}
    </Stack>
  );
}

function Upload({ taken, onInsert }: { taken: string[]; onInsert: Insert }): ReactNode {
  const { t } = useTranslation(["mail", "spreadsheet"]);
  const [unsent, setUnsent] = useState<{ why: "images.tooLarge" | "spreadsheet:file.unreadable"; name: string }>();
  const resetInput = useRef<() => void>(null);

  const upload = useAction(uploadImage, {
    done: t("images.uploaded"),
    onDone: ({ image }) => image && onInsert(image),
  });

  async function take(file: File | null): Promise<void> {
    if (!file) {
      return;
    }

    const tooLarge = file.size > maxBytes;
    const bytes = tooLarge ? undefined : await file.arrayBuffer().catch(() => undefined);

    resetInput.current?.();
    upload.reset();

    if (bytes?.byteLength) {
      setUnsent(undefined);
      upload.send({ name: imageName(file.name, taken), content: new Uint8Array(bytes) });
    } else {
      setUnsent({ why: tooLarge ? "images.tooLarge" : "spreadsheet:file.unreadable", name: file.name });
    }
  }

  return (
    <>
      <FileButton accept="image/png,image/jpeg,image/gif" resetRef={resetInput} onChange={take}>
        {(props) => (
          <ActionButton
            {...props}
            variant="default"
            mr="auto"
            leftSection={<ImagePlus size={16} />}
            loading={upload.pending}
          >
            {t("images.upload")}
          </ActionButton>
        )}
      </FileButton>

      {unsent && (
        <Alert color="red" icon={<CircleAlert size={18} />}>
          {t(unsent.why, { name: unsent.name })}
        </Alert>
      )}

      <ErrorAlert {...upload.errorProps} />
    </>
  );
}
