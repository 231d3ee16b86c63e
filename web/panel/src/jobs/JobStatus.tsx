import type { Job } from "@dakik/client/automation/v1/job";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../shared/StatusBadge";

interface Props {
  job: Job;
  held: boolean;
  /** Whether the job's device is retired. */
  retired: boolean;
}

export function JobStatus({ job, held, retired }: Props): ReactNode {
  const { t } = useTranslation("jobs");

  if (!job.nextRunAt) {
    const state = job.oneOff ? "ONE_OFF" : job.enabled ? "FINISHED" : "DISABLED";

    return <StatusBadge tone="quiet">{t(`state.${state}`)}</StatusBadge>;
  }

  if (retired) {
    return <StatusBadge tone="quiet">{t("state.RETIRED")}</StatusBadge>;
  }

  return <StatusBadge tone={held ? "waiting" : "good"}>{t(held ? "state.HELD" : "state.ACTIVE")}</StatusBadge>;
}
