import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { Button, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { HoldBanner } from "../holds/HoldBanner";
import { useHolds } from "../holds/useHolds";
import { useMay } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { ButtonLink } from "../shared/links";
import { jobName } from "../shared/resourceLinks";
import { JobSummary } from "./JobSummary";

const { deleteJob, triggerJob, updateJob } = AutomationService.method;

export function JobActions({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation("jobs");
  const may = useMay();
  const holds = useHolds();
  const navigate = useNavigate();
  const [asking, setAsking] = useState<"trigger" | "enable" | "disable" | "delete">();

  const { id, etag } = job;
  const toggle = job.enabled ? "disable" : "enable";

  const question = asking && {
    title: t(`${asking}.title`, { name: jobName(job) }),
    confirm: t(`${asking}.confirm`),
    done: t(`${asking}.done`),
    onClose: () => setAsking(undefined),
  };

  return (
    <>
      {may(triggerJob) && (
        <Button leftSection={<Play size={16} />} onClick={() => setAsking("trigger")}>
          {t("trigger.open")}
        </Button>
      )}
      {may(updateJob) && (
        <>
          <ButtonLink variant="default" to="/jobs/$id/edit" params={{ id: String(id) }}>
            {t("edit")}
          </ButtonLink>
          <Button variant="default" onClick={() => setAsking(toggle)}>
            {t(`${toggle}.open`)}
          </Button>
        </>
      )}
      {may(deleteJob) && (
        <Button variant="default" c="var(--mantine-color-error)" onClick={() => setAsking("delete")}>
          {t("delete.open")}
        </Button>
      )}

      {question && asking === "trigger" && (
        <ConfirmDialog method={triggerJob} request={{ id }} {...question}>
          <JobSummary job={job} />
          <Text>{t("trigger.warning")}</Text>
          <HoldBanner holds={holds.over(job)} />
        </ConfirmDialog>
      )}

      {question && (asking === "enable" || asking === "disable") && (
        <ConfirmDialog
          method={updateJob}
          request={{ job: { id, enabled: asking === "enable" }, updateMask: { paths: ["enabled"] }, etag }}
          {...question}
        >
          <JobSummary job={job} scheduled />
          <Text>{t(`${asking}.warning`)}</Text>
        </ConfirmDialog>
      )}

      {question && asking === "delete" && (
        <ConfirmDialog
          method={deleteJob}
          request={{ id, etag }}
          danger
          onDone={() => navigate({ to: "/jobs" })}
          {...question}
        >
          <JobSummary job={job} scheduled />
          <Text>{t("delete.warning")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
