import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Button, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "../../shared/Dialog";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { MailView } from "../MailView";

const { listRecipients, previewMail } = NotificationService.method;

export function PreviewDialog({ person, onClose }: { person: Recipient; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Dialog title={t("preview.title")} size="lg" onClose={onClose}>
      <MailOf person={person} onClose={onClose} />
    </Dialog>
  );
}

/** Shows one real person's mail, since only that comes from the templates that the day's approval fixed. */
export function DayPreviewDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const [status] = useState(run.counts?.sent ? RecipientStatus.SENT : RecipientStatus.PENDING);
  const first = useQuery(listRecipients, { date: run.date, status, pageSize: 1 }, noLiveRefresh);

  return (
    <Dialog title={t("preview.title")} size="lg" onClose={onClose}>
      <QueryState query={first}>
        {({ recipients: [person] }) =>
          person ? <MailOf person={person} onClose={onClose} /> : <Text>{t("summary.NOBODY")}</Text>
        }
      </QueryState>
    </Dialog>
  );
}

function MailOf({ person, onClose }: { person: Recipient; onClose: () => void }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const preview = useQuery(previewMail, { recipientId: person.id }, noLiveRefresh);

  return (
    <Stack gap="xs">
      <Text c="dimmed">{t("preview.to", { email: person.email })}</Text>
      <QueryState query={preview}>{({ mail }) => <MailView mail={mail} />}</QueryState>

      {/* Tab is not seen inside the frame, and would leave the dialog if that came last. */}
      <Button variant="default" ml="auto" onClick={onClose}>
        {t("shared:back")}
      </Button>
    </Stack>
  );
}
