import type { ImportJobsResponse } from "@dakik/client/automation/v1/automation_service";
import { ImportStage, type ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { ImportFlow } from "../spreadsheet/ImportFlow";
import type { ImportCall, Progress } from "../spreadsheet/importer";
import { ImportCounts, ImportPreview, type SummaryKind } from "./ImportPreview";

type ImportMethod = (
  request: { upload: ImportCall<ImportSummary>["upload"]; validateOnly: boolean; etag?: string },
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

      <ImportFlow
        importer={{ importKind, run: (call: ImportCall<ImportSummary>) => runImport(method, call) }}
        preview={(summary) => <ImportPreview importKind={importKind} summary={summary} />}
        confirmation={(summary) =>
          summary.createdCount + summary.changedCount === 0
            ? undefined
            : {
                title: t(`${importKind}:import.question`),
                confirm: t(`${importKind}:import.confirm`),
                done: t("import.done", { created: summary.createdCount, changed: summary.changedCount }),
                children: (
                  <>
                    <ImportCounts importKind={importKind} summary={summary} />
                    <Text>{t(`${importKind}:import.warning`)}</Text>
                  </>
                ),
              }
        }
        onDone={() => navigate({ to: list })}
      />
    </>
  );
}

async function runImport(
  method: ImportMethod,
  { upload, confirmed, signal, onProgress }: ImportCall<ImportSummary>,
): Promise<ImportSummary> {
  const request = { upload, validateOnly: !confirmed, etag: confirmed?.etag };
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
