import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { CancelReason, type Run } from "@dakik/client/notification/v1/run";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Time } from "../../shared/Time";

/** What has happened to the day, and who decided. The server tells a viewer no names. */
export function History({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");

  const missed = run.approversMissed > 0 ? t("history.missed", { count: run.approversMissed }) : "";
  const approved = run.approvedBy ? t("history.approvedBy", { name: run.approvedBy }) : t("history.approved");
  const cancelled = run.cancelledBy ? t("history.cancelledBy", { name: run.cancelledBy }) : t("history.cancelled");

  if (run.neverPrepared) {
    return <Step at={run.cancelledAt}>{t("history.lost")}</Step>;
  }

  return (
    <Stack gap={4}>
      <Step at={run.createdAt}>
        {t("history.prepared", { count: run.approversMailed })} {missed}
      </Step>
      <Step at={run.approvedAt}>{run.autoApproved ? t("history.autoApproved") : approved}</Step>
      <Step at={run.cancelledAt}>
        {run.cancelReason === CancelReason.NOT_APPROVED ? t("history.autoCancelled") : cancelled}
      </Step>
      <Step at={run.sentAt}>{t("history.finished")}</Step>
    </Stack>
  );
}

function Step({ at, children }: { at: Timestamp | undefined; children: ReactNode }): ReactNode {
  return (
    at && (
      <Text>
        <Text span c="dimmed" display={{ base: "block", sm: "inline" }} mr="sm">
          <Time value={at} />
        </Text>
        {children}
      </Text>
    )
  );
}
