import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../shared/StatusBadge";
import { deviceCount, unconfirmedCount } from "./progress";
import { hasStarted, stateOf } from "./state";
import type { HoldWithProgress } from "./useHolds";

/** Whether a hold is in force and, always beside that, whether its devices have confirmed. */
export function HoldStatus({ hold, progress }: HoldWithProgress): ReactNode {
  const { t } = useTranslation("holds");

  return (
    <Group gap={4}>
      <StatusBadge tone={hold.active ? "waiting" : "quiet"}>{t(stateOf(hold))}</StatusBadge>
      {hasStarted(hold) && <ProgressBadge progress={progress} />}
    </Group>
  );
}

export function ProgressBadge({ progress }: Pick<HoldWithProgress, "progress">): ReactNode {
  const { t } = useTranslation("holds");

  if (!progress || deviceCount(progress) === 0) {
    return null;
  }

  const unconfirmed = unconfirmedCount(progress);
  const total = deviceCount(progress);

  return unconfirmed > 0 ? (
    <StatusBadge tone={progress.failed > 0 ? "bad" : "warning"}>
      {t("progress.someBadge", { unconfirmed, total })}
    </StatusBadge>
  ) : (
    <StatusBadge tone="good">{t("progress.allBadge", { total })}</StatusBadge>
  );
}
