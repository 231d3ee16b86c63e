import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Alert, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { DescriptionItem } from "../../shared/DescriptionList";
import { SendTime } from "./DaySummary";

interface Props {
  person: Recipient;
  onClose: () => void;
}

export function CorrectDialog({ person, onClose }: Props): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const form = useForm({ initialValues: { name: person.name, title: person.title } });
  const { name, title } = form.values;

  return (
    <ConfirmDialog
      method={NotificationService.method.updateRecipient}
      // Only what was changed, so that another approver's correction of the other field stands.
      request={{
        id: person.id,
        name: name === person.name ? undefined : name,
        title: title === person.title ? undefined : title,
      }}
      form={form}
      title={t("correct.title")}
      confirm={t("shared:save")}
      done={t("correct.done")}
      disabled={!form.isDirty()}
      onClose={onClose}
    >
      <Text>{t("correct.hint", { email: person.email })}</Text>
      <TextInput label={t("correct.name")} maxLength={200} data-autofocus {...form.getInputProps("name")} />
      <TextInput label={t("correct.jobTitle")} maxLength={200} {...form.getInputProps("title")} />
    </ConfirmDialog>
  );
}

export function ExcludeDialog({ person, onClose }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const name = person.name || person.email;

  return (
    <ConfirmDialog
      method={NotificationService.method.excludeRecipients}
      request={{ date: person.date, recipientIds: [person.id] }}
      title={t("exclude.title", { name })}
      confirm={t("people.exclude")}
      done={t(person.earlierOutcomeUnknown ? "exclude.doneUnknown" : "exclude.done", { name })}
      danger
      onClose={onClose}
    >
      {person.earlierOutcomeUnknown ? (
        <Alert color="orange" icon={<TriangleAlert size={18} />} title={t("people.earlierUnknown")}>
          {t("exclude.unknownHint", { email: person.email })}
        </Alert>
      ) : (
        <Text>{t("exclude.warning", { email: person.email })}</Text>
      )}
    </ConfirmDialog>
  );
}

export function IncludeDialog({ person, run, onClose }: Props & { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const name = person.name || person.email;

  return (
    <ConfirmDialog
      method={NotificationService.method.includeRecipient}
      request={{ id: person.id }}
      title={t("include.title", { name })}
      confirm={t("people.include")}
      done={t("include.done", { name })}
      onClose={onClose}
    >
      <Text>{t(run.approvedAt ? "include.approved" : "include.waiting", { email: person.email })}</Text>
      <Text fw={600}>
        <SendTime run={run} />
      </Text>
    </ConfirmDialog>
  );
}

export function ResendDialog({ person, onClose }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const mayDuplicate = person.status === RecipientStatus.UNKNOWN;

  return (
    <ConfirmDialog
      method={NotificationService.method.resendRecipient}
      request={{ id: person.id }}
      title={t("resend.title", { email: person.email })}
      confirm={t(mayDuplicate ? "resend.anyway" : "people.resend")}
      done={t("resend.done")}
      danger={mayDuplicate}
      onClose={onClose}
    >
      {mayDuplicate ? (
        <Alert color="orange" icon={<TriangleAlert size={18} />} title={t("resend.double")}>
          {t("resend.doubleHint")}
        </Alert>
      ) : (
        <Text>{t("resend.rejected")}</Text>
      )}

      <Stack component="dl" gap="xs" m={0} style={{ overflowWrap: "anywhere" }}>
        <DescriptionItem label={t("trace.reply")}>{person.reply || "–"}</DescriptionItem>
        {mayDuplicate && <DescriptionItem label="Message-ID">{person.messageId}</DescriptionItem>}
      </Stack>
    </ConfirmDialog>
  );
}
