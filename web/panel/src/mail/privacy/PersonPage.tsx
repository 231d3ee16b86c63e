import { toJsonString } from "@bufbuild/protobuf";
import {
  type ExportPersonResponse,
  ExportPersonResponseSchema,
  NotificationService,
} from "@dakik/client/notification/v1/notification_service";
import { Alert, Button, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Download, UserX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../../shared/ActionButton";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { formatTime } from "../../shared/format";
import { useAction } from "../../shared/useAction";
import { saveFile } from "../../spreadsheet/saveFile";
import { AddressInput } from "../AddressInput";
import { MailHeader } from "../MailHeader";
import { EraseDialog } from "./EraseDialog";
import { StoredData } from "./StoredData";

const { erasePerson, exportPerson, readmitPerson } = NotificationService.method;

/** Each look is audited, so none is repeated by live refresh. The address stays out of the URL and the history. */
export function PersonPage(): ReactNode {
  const { t } = useTranslation("mail");
  const form = useForm({ initialValues: { email: "" } });
  const lookUp = useAction(exportPerson, { form });
  const person = lookUp.response;

  return (
    <>
      <MailHeader section="privacy" />

      <Stack maw="60rem">
        <Paper withBorder p="md">
          <form onSubmit={form.onSubmit(lookUp.send)} noValidate>
            <Stack gap="sm">
              <AddressInput
                description={t("privacy.addressHint")}
                autoComplete="off"
                maw="30rem"
                {...form.getInputProps("email")}
              />
              <ErrorAlert {...lookUp.errorProps} />
              <ActionButton type="submit" mr="auto" loading={lookUp.pending}>
                {t("privacy.lookUp")}
              </ActionButton>
            </Stack>
          </form>
        </Paper>

        {person && <Person key={person.email} person={person} onChange={() => lookUp.send({ email: person.email })} />}
      </Stack>
    </>
  );
}

function Person({ person, onChange }: { person: ExportPersonResponse; onChange: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const { email, erasedAt } = person;
  const check = useAction(erasePerson);
  const [readmitting, setReadmitting] = useState(false);

  function download(): void {
    const text = toJsonString(ExportPersonResponseSchema, person, { prettySpaces: 2, useProtoFieldName: true });

    saveFile(`${t("privacy.file")}.json`, [text], "application/json");
  }

  return (
    <Stack component="section" aria-label={email}>
      <Group justify="space-between" gap="xs">
        <Title order={2} style={{ overflowWrap: "anywhere" }}>
          {email}
        </Title>

        <Group gap="xs">
          <Button variant="default" leftSection={<Download size={16} />} onClick={download}>
            {t("privacy.download")}
          </Button>
          <ActionButton
            variant="default"
            c="var(--mantine-color-error)"
            loading={check.pending}
            onClick={() => check.send({ email, validateOnly: true })}
          >
            {t("erase.open")}
          </ActionButton>
        </Group>
      </Group>

      <ErrorAlert {...check.errorProps} />

      {erasedAt && (
        <Alert role="status" color="gray" icon={<UserX size={18} />}>
          <Text>{t("privacy.erased", { when: formatTime(erasedAt, { timeStyle: "short" }) })}</Text>
          <Button variant="default" size="xs" mt="xs" onClick={() => setReadmitting(true)}>
            {t("readmit.open")}
          </Button>
        </Alert>
      )}

      <StoredData person={person} />

      {check.response && <EraseDialog email={email} counts={check.response} onDone={onChange} onClose={check.reset} />}

      {readmitting && (
        <ConfirmDialog
          method={readmitPerson}
          request={{ email }}
          title={t("readmit.title", { email })}
          confirm={t("readmit.open")}
          done={t("readmit.done")}
          onDone={onChange}
          onClose={() => setReadmitting(false)}
        >
          <Text>{t("readmit.hint")}</Text>
        </ConfirmDialog>
      )}
    </Stack>
  );
}
