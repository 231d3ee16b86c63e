import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { Button, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useIsSafe } from "../commands/types";
import { HoldBanner } from "../holds/HoldBanner";
import type { HoldWithProgress } from "../holds/useHolds";
import { useCan } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { ButtonLink } from "../shared/links";
import { jobName } from "../shared/resourceLinks";
import { JobSummary } from "./JobSummary";

const { deleteJob, triggerJob, updateJob } = AutomationService.method;

export function JobActions({ job, holds }: { job: Job; holds: HoldWithProgress[] }): ReactNode {
  const { t } = useTranslation("jobs");
  const can = useCan();
  const safe = useIsSafe(job.commandType);
  const navigate = useNavigate();
  const [openDialog, setOpenDialog] = useState<"trigger" | "enable" | "disable" | "delete">();

  const { id, etag } = job;
  const toggle = job.enabled ? "disable" : "enable";

  const dialogProps = openDialog && {
    title: t(`${openDialog}.title`, { name: jobName(job) }),
    confirm: t(`${openDialog}.confirm`),
    done: t(`${openDialog}.done`),
    onClose: () => setOpenDialog(undefined),
  };

  return (
    <>
      {can(triggerJob) && (
        <Button leftSection={<Play size={16} />} onClick={() => setOpenDialog("trigger")}>
          {t("trigger.open")}
        </Button>
      )}
      {can(updateJob) && (
        <>
          <ButtonLink variant="default" to="/jobs/$id/edit" params={{ id: String(id) }}>
            {t("edit")}
          </ButtonLink>
          <Button variant="default" onClick={() => setOpenDialog(toggle)}>
            {t(`${toggle}.open`)}
          </Button>
        </>
      )}
      {can(deleteJob) && (
        <Button variant="default" c="var(--mantine-color-error)" onClick={() => setOpenDialog("delete")}>
          {t("delete.open")}
        </Button>
      )}

      {dialogProps && openDialog === "trigger" && (
        <ConfirmDialog method={triggerJob} request={{ id }} harmlessTwice={safe} {...dialogProps}>
          <JobSummary job={job} />
          <Text>{t("trigger.warning")}</Text>
          {job.window && !safe && <Text>{t("trigger.window", { start: job.window.start, end: job.window.end })}</Text>}
          <HoldBanner holds={holds} />
        </ConfirmDialog>
      )}

      {dialogProps && (openDialog === "enable" || openDialog === "disable") && (
        <ConfirmDialog
          method={updateJob}
          request={{ job: { id, enabled: openDialog === "enable" }, updateMask: { paths: ["enabled"] }, etag }}
          {...dialogProps}
        >
          <JobSummary job={job} scheduled />
          <Text>{t(`${openDialog}.warning`)}</Text>
        </ConfirmDialog>
      )}

      {dialogProps && openDialog === "delete" && (
        <ConfirmDialog
          method={deleteJob}
          request={{ id, etag }}
          danger
          onDone={() => navigate({ to: "/jobs" })}
          {...dialogProps}
        >
          <JobSummary job={job} scheduled />
          <Text>{t("delete.warning")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
