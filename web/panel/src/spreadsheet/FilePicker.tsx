import { Alert, Button, FileButton, Group, Text } from "@mantine/core";
import { CircleAlert, FileUp } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import classes from "./FilePicker.module.css";
import type { ChosenFile } from "./importer";

const kinds = {
  spreadsheet: { accept: ".csv,.tsv,.txt,.xlsx", maxMebibytes: 32, hint: "kinds", tooLarge: "tooLarge" },
  calendar: { accept: ".ics", maxMebibytes: 2, hint: "calendar", tooLarge: "calendarTooLarge" },
} as const;

interface Props {
  kind?: keyof typeof kinds;
  file: ChosenFile | undefined;
  /** Gets nothing when a file is refused here, so that the one before it is not imported in its place. */
  onChoose: (file: ChosenFile | undefined) => void;
}

export function FilePicker({ kind = "spreadsheet", file, onChoose }: Props): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const { accept, maxMebibytes, hint, tooLarge } = kinds[kind];
  const [error, setError] = useState<{ why: "tooLarge" | "unreadable" | "several"; name: string }>();
  const [over, setOver] = useState(false);
  const resetInput = useRef<() => void>(null);

  async function take([first, ...others]: File[]): Promise<void> {
    if (!first) {
      return;
    }

    const why = others.length > 0 ? "several" : first.size > maxMebibytes * 2 ** 20 ? "tooLarge" : undefined;
    const bytes = why ? undefined : await first.arrayBuffer().catch(() => undefined);

    setError(bytes ? undefined : { why: why ?? "unreadable", name: first.name });
    onChoose(bytes && { name: first.name, content: new Uint8Array(bytes) });

    // Or choosing the same file again, once it is corrected, would go unnoticed.
    resetInput.current?.();
  }

  function drag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover");

    if (event.type === "drop") {
      void take([...event.dataTransfer.files]);
    }
  }

  return (
    <>
      <Group className={classes.zone} mod={{ over }} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
        <FileButton accept={accept} resetRef={resetInput} onChange={(one) => take(one ? [one] : [])}>
          {(props) => (
            <Button {...props} variant={file ? "default" : "filled"} leftSection={<FileUp size={16} />}>
              {t("file.choose")}
            </Button>
          )}
        </FileButton>

        <div>
          <Text fw={600}>{file?.name ?? t("file.drop")}</Text>
          <Text size="xs" c="dimmed">
            {t(`file.${hint}`, { limit: maxMebibytes })}
          </Text>
        </div>
      </Group>

      {error && (
        <Alert color="red" icon={<CircleAlert size={18} />}>
          {t(`file.${error.why === "tooLarge" ? tooLarge : error.why}`, { name: error.name, limit: maxMebibytes })}
        </Alert>
      )}
    </>
  );
}
