import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { type Alert, AlertCause, type AlertItem, AlertKind } from "@dakik/client/admin/v1/alert";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Button, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { CancelRunDialog } from "../runs/CancelRunDialog";
import { useCan } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";

const { acknowledgeAlert } = AdminService.method;
const { cancelRun } = AutomationService.method;

/** Each button is nothing where it does not apply, or the person's roles do not allow it. */
export interface AlertActions {
  acknowledgeButton: (alert: Alert, size?: "xs") => ReactNode;
  cancelButton: (alert: Alert, item: AlertItem) => ReactNode;
  /** Render it outside the list, since a refresh may take away the row that opened it. */
  dialog: ReactNode;
}

export function useAlertActions(): AlertActions {
  const { t } = useTranslation("alerts");
  const can = useCan();
  const [seen, setSeen] = useState<Alert>();
  const [runId, setRunId] = useState<bigint>();

  // Somebody who is a viewer as well sees alerts on which their other role cannot act.
  const mayActOn = ({ kind }: Alert): boolean =>
    can(kind === AlertKind.MAIL ? NotificationService.method.approveRun : cancelRun);

  return {
    acknowledgeButton: (alert, size) =>
      alert.needsAcknowledgement &&
      mayActOn(alert) && (
        <Button variant="default" size={size} onClick={() => setSeen(alert)}>
          {t("acknowledge.open")}
        </Button>
      ),
    cancelButton: (alert, item) =>
      alert.cause === AlertCause.DEVICE_FAILING &&
      !item.resolvedAt &&
      !item.safe &&
      can(cancelRun) && (
        <Button
          variant="default"
          size="xs"
          flex="none"
          aria-label={t("cancel.named", { name: item.name })}
          onClick={() => setRunId(item.runId)}
        >
          {t("cancel.open")}
        </Button>
      ),
    dialog: (
      <>
        {seen && <AcknowledgeDialog alert={seen} onClose={() => setSeen(undefined)} />}
        {runId !== undefined && (
          <CancelRunDialog id={runId} done={t("cancel.done")} onClose={() => setRunId(undefined)} />
        )}
      </>
    ),
  };
}

/** It acknowledges the alert as it was when the dialog opened, so that no later loss goes unseen. */
function AcknowledgeDialog({ alert, onClose }: { alert: Alert; onClose: () => void }): ReactNode {
  const { t } = useTranslation("alerts");

  return (
    <ConfirmDialog
      method={acknowledgeAlert}
      request={{ id: alert.id, revision: alert.revision }}
      title={t("acknowledge.title")}
      confirm={t("acknowledge.open")}
      done={({ alert }) => t(alert?.resolvedAt ? "acknowledge.done" : "acknowledge.doneButMore")}
      onClose={onClose}
    >
      <Text fw={600} style={{ overflowWrap: "anywhere" }}>
        {alert.summary}
      </Text>
      <Text>{t("acknowledge.effect")}</Text>
    </ConfirmDialog>
  );
}
