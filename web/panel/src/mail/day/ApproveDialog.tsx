import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { formatDay } from "../../shared/format";
import { LargeDayAlert, SendTime } from "./DaySummary";
import { countsOf } from "./run";

export function ApproveDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <ConfirmDialog
      method={NotificationService.method.approveRun}
      request={{ date: run.date }}
      title={t("approve.title", { day: formatDay(run.date) })}
      confirm={t(run.due ? "approve.confirm" : "approve.confirmEarly")}
      done={t("approve.done")}
      onClose={onClose}
    >
      <LargeDayAlert run={run} />
      <Text fw={600}>
        {t("approve.count", { count: countsOf(run).pending })} <SendTime run={run} />
      </Text>
      <Text>{t("approve.final")}</Text>
    </ConfirmDialog>
  );
}
