import { type ErasePersonResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { List, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";

interface Props {
  email: string;
  /** What the server says would go. */
  counts: ErasePersonResponse;
  onDone: () => void;
  onClose: () => void;
}

export function EraseDialog({ email, counts, ...dialog }: Props): ReactNode {
  const { t } = useTranslation("mail");

  const losses = [
    counts.rosterEntryCount > 0 && t("erase.roster", { count: counts.rosterEntryCount }),
    counts.recipientCount > 0 && t("erase.days", { count: counts.recipientCount }),
    counts.wasBlocked && t("erase.blocklist"),
    counts.wasApprover && t("erase.approver"),
    counts.auditEntryCount > 0 && t("erase.audit", { count: counts.auditEntryCount }),
  ].filter((loss) => loss !== false);

  return (
    <ConfirmDialog
      {...dialog}
      method={NotificationService.method.erasePerson}
      request={{ email }}
      title={t("erase.title", { email })}
      confirm={t("erase.confirm")}
      done={t("erase.done")}
      danger
    >
      {losses.length > 0 && (
        <List size="sm">
          {losses.map((loss) => (
            <List.Item key={loss}>{loss}</List.Item>
          ))}
        </List>
      )}

      <Text>{t("erase.after")}</Text>
      <Text fw={600}>{t("erase.final")}</Text>
    </ConfirmDialog>
  );
}
