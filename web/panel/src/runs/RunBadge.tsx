import { type Run, RunStatus, WaitReason } from "@dakik/client/automation/v1/run";
import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge, type Tone } from "../shared/StatusBadge";

// A run that was ended on purpose is quiet rather than bad.
const tones = {
  QUEUED: "waiting",
  RETRYING: "waiting",
  AWAITING_DEVICE: "waiting",
  SENT: "busy",
  STOPPING: "busy",
  ACKED: "good",
  CANCELLED: "quiet",
  ON_HOLD: "quiet",
  SENT_BEFORE_HOLD: "quiet",
  RETIRED: "quiet",
  SUPERSEDED: "quiet",
  OUTSIDE_WINDOW: "quiet",
  EXPIRED: "bad",
  MISSED: "bad",
  FAILED: "bad",
} satisfies Record<string, Tone>;

const reservedCodes = ["CANCELLED", "ON_HOLD", "RETIRED", "SUPERSEDED", "OUTSIDE_WINDOW", "EXPIRED", "MISSED"] as const;

export interface RunProps {
  run: Run;
  /** Set where the page knows it, since the run does not say. */
  deviceRetired?: boolean;
}

export function stateOf(run: Run, deviceRetired = false): keyof typeof tones {
  switch (run.status) {
    case RunStatus.ACKED:
      return "ACKED";
    case RunStatus.SENT:
      return run.stopping ? "STOPPING" : "SENT";
    case RunStatus.FAILED:
      if (run.errorCode === "ON_HOLD" && run.attempt > 0) {
        return "SENT_BEFORE_HOLD";
      }

      return reservedCodes.find((code) => code === run.errorCode) ?? "FAILED";
    default:
      if (deviceRetired) {
        return "AWAITING_DEVICE";
      }

      return run.waitReason === WaitReason.RETRY_DELAY ? "RETRYING" : "QUEUED";
  }
}

export function RunBadge({ run, deviceRetired }: RunProps): ReactNode {
  const { t } = useTranslation("runs");
  const state = stateOf(run, deviceRetired);

  return (
    <Group gap={4}>
      <StatusBadge tone={tones[state]}>{t(`state.${state}`)}</StatusBadge>
      {run.outcomeUnknown && <StatusBadge tone="warning">{t("state.UNKNOWN")}</StatusBadge>}
    </Group>
  );
}
