import { ExecutionStatus, type StepState, StepStatus } from "@dakik/client/workflow/v1/execution";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge, type Tone } from "../shared/StatusBadge";

export type NameIn<Enum> = Exclude<keyof Enum, "UNSPECIFIED" | number>;

const executionTones: Record<NameIn<typeof ExecutionStatus>, Tone> = {
  RUNNING: "busy",
  HELD: "warning",
  COMPENSATING: "waiting",
  COMPENSATION_FAILED: "warning",
  SUCCEEDED: "good",
  FAILED: "bad",
  CANCELLED: "quiet",
};

const stepTones: Record<NameIn<typeof StepStatus>, Tone> = {
  PENDING: "quiet",
  RUNNING: "busy",
  SKIPPED: "quiet",
  SUCCEEDED: "good",
  FAILED: "bad",
  CANCELLED: "quiet",
  UNDONE: "quiet",
  UNDO_SKIPPED: "warning",
};

export const statusNames = Object.keys(executionTones) as (keyof typeof executionTones)[];

export function ExecutionBadge({ status }: { status: ExecutionStatus }): ReactNode {
  const { t } = useTranslation("executions");
  const name = ExecutionStatus[status] as keyof typeof executionTones;

  return <StatusBadge tone={executionTones[name] ?? "quiet"}>{t(`status.${name}`)}</StatusBadge>;
}

export function StepBadge({ step }: { step: StepState }): ReactNode {
  const { t } = useTranslation("executions");
  const name = StepStatus[step.status] as keyof typeof stepTones;

  return <StatusBadge tone={stepTones[name] ?? "quiet"}>{t(`stepStatus.${name}`)}</StatusBadge>;
}

export function UnknownBadge(): ReactNode {
  const { t } = useTranslation("executions");

  return <StatusBadge tone="warning">{t("unknown.title")}</StatusBadge>;
}
