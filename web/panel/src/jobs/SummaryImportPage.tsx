import type { ImportJobsResponse } from "@dakik/client/automation/v1/automation_service";
import { ImportStage, type ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FitWarning } from "../forecast/FitWarning";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { ImportFlow } from "../spreadsheet/ImportFlow";
import type { ImportCall, Progress } from "../spreadsheet/importer";
import { ImportChoices, type JobChoices } from "./ImportChoices";
import { ImportCounts, ImportPreview, type SummaryKind } from "./ImportPreview";

type ImportMethod = (
  request: { upload: ImportCall<ImportSummary>["upload"]; validateOnly: boolean; etag?: string } & Partial<JobChoices>,
  options: { signal?: AbortSignal },
) => AsyncIterable<Pick<ImportJobsResponse, "update">>;

/** The page of an import that streams its progress and then an `ImportSummary`. */
export function SummaryImportPage({
  importKind,
  method,
}: {
  importKind: SummaryKind;
  method: ImportMethod;
}): ReactNode {
  const { t } = useTranslation(["jobs", "devices"]);
  const navigate = useNavigate();
  const list = `/${importKind}` as const;

  return (
    <>
      <PageHeader
        title={t(`${importKind}:import.title`)}
        above={
          <TextLink to={list} fz="sm">
            {t(`${importKind}:title`)}
          </TextLink>
        }
      />

      <ImportFlow<ImportSummary, JobChoices>
        importer={{
          importKind,
          run: (call) => runImport(method, call),
          choices: importKind === "jobs" ? { Fields: ImportChoices } : undefined,
        }}
        preview={(summary, { prune }) => <ImportPreview importKind={importKind} summary={summary} prune={prune} />}
        confirmation={(summary, { prune }) => {
          const { createdCount: created, changedCount: changed, zonelessCount, forecast } = summary;
          const deleted = prune ? summary.leftOutCount : 0;

          if (created + changed + deleted === 0) {
            return undefined;
          }

          return {
            title: t(`${importKind}:import.question`),
            confirm: t(`${importKind}:import.confirm`),
            done: t(deleted > 0 ? "import.donePruned" : "import.done", { created, changed, deleted }),
            danger: deleted > 0,
            disabled: zonelessCount > 0,
            children: (
              <>
                <ImportCounts importKind={importKind} summary={summary} prune={prune} />
                <Text>{t(`${importKind}:import.warning`)}</Text>
                {forecast && <FitWarning summary={forecast} />}
                {zonelessCount > 0 && <Text fw={600}>{t("import.zoneless", { count: zonelessCount })}</Text>}
              </>
            ),
          };
        }}
        onDone={() => navigate({ to: list })}
      />
    </>
  );
}

async function runImport(
  method: ImportMethod,
  { upload, choices, confirmed, signal, onProgress }: ImportCall<ImportSummary, JobChoices>,
): Promise<ImportSummary> {
  const request = { upload, ...choices, validateOnly: !confirmed, etag: confirmed?.etag };
  let summary: ImportSummary | undefined;

  for await (const { update } of method(request, { signal })) {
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
