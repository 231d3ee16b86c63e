import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { ImportStage, type ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { clientOf } from "../shared/queries";
import { ImportFlow } from "../spreadsheet/ImportFlow";
import type { ImportCall, Progress } from "../spreadsheet/importer";
import { ImportCounts, ImportPreview } from "./ImportPreview";

export function ImportJobsPage(): ReactNode {
  const { t } = useTranslation("jobs");
  const navigate = useNavigate();

  return (
    <>
      <PageHeader
        title={t("import.title")}
        above={
          <TextLink to="/jobs" fz="sm">
            {t("title")}
          </TextLink>
        }
      />

      <ImportFlow
        importer={{ importKind: "jobs", run: importJobs }}
        preview={(summary) => <ImportPreview summary={summary} />}
        confirmation={(summary) =>
          summary.createdCount + summary.changedCount === 0
            ? undefined
            : {
                title: t("import.question"),
                confirm: t("import.confirm"),
                done: t("import.done", { created: summary.createdCount, changed: summary.changedCount }),
                children: (
                  <>
                    <ImportCounts summary={summary} />
                    <Text>{t("import.warning")}</Text>
                  </>
                ),
              }
        }
        onDone={() => navigate({ to: "/jobs" })}
      />
    </>
  );
}

async function importJobs({
  upload,
  confirmed,
  signal,
  onProgress,
}: ImportCall<ImportSummary>): Promise<ImportSummary> {
  const request = { upload, validateOnly: !confirmed, etag: confirmed?.etag };
  let summary: ImportSummary | undefined;

  for await (const { update } of clientOf(AutomationService).importJobs(request, { signal })) {
    if (update.case === "progress") {
      onProgress({ ...update.value, stage: ImportStage[update.value.stage] as Progress["stage"] });
    } else {
      summary = update.value;
    }
  }

  if (!summary) {
    throw new Error("the import ended without a summary");
  }

  return summary;
}
