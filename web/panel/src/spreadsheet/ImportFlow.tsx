import { tableReportOf } from "@dakik/client";
import { Alert, Button, Stack } from "@mantine/core";
import { CircleCheck, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { ErrorAlert } from "../shared/ErrorAlert";
import type { FormDialogProps } from "../shared/FormDialog";
import { ColumnGuide } from "./ColumnGuide";
import { ColumnMapping } from "./ColumnMapping";
import { Faults, Warnings } from "./Faults";
import { FilePicker } from "./FilePicker";
import { ImportDialog } from "./ImportDialog";
import type { ChosenFile, Importer, ImportResult, ReadOptions } from "./importer";
import { ProgressBar } from "./ProgressBar";
import { ReadOptionsFields } from "./ReadOptionsFields";
import { useDryRun } from "./useDryRun";

interface Props<Plan extends ImportResult, Choices> {
  importer: Importer<Plan, Choices>;
  /** Shows what the file would do. */
  preview: (plan: Plan, choices: Partial<Choices>) => ReactNode;
  /** What to ask before doing it, and what a toast says afterwards. Nothing, if the file would change nothing. */
  confirmation: (
    plan: Plan,
    choices: Partial<Choices>,
  ) => (Omit<FormDialogProps, "onClose"> & { done: string }) | undefined;
  onDone: (result: Plan) => void;
}

/** Takes a file, shows its faults or what it would do, and imports it once that is confirmed. */
export function ImportFlow<Plan extends ImportResult, Choices>({
  importer,
  preview,
  confirmation,
  onDone,
}: Props<Plan, Choices>): ReactNode {
  const { t } = useTranslation(["spreadsheet", "shared"]);
  const { file, options, choices, start, plan, report, ...dryRun } = useDryRun(importer);
  const [confirming, setConfirming] = useState(false);
  const [stale, setStale] = useState(false);

  const { importKind } = importer;
  const dialog = plan && confirmation(plan, choices);
  const faultReport = tableReportOf(dryRun.error);
  const faults = faultReport?.faults.filter(({ cause }) => cause !== importer.choices?.settle) ?? [];

  function choose(next: ChosenFile | undefined): void {
    // A file that comes again, corrected, is read as before. Another may have other columns and dates.
    start(!file || next?.name === file.name ? { file: next } : { file: next, options: {}, choices: {} });
    setStale(false);
  }

  function read(change: ReadOptions): void {
    start({ options: { ...options, ...change } });
  }

  function checkAgain(): void {
    setConfirming(false);
    setStale(true);
    start();
  }

  return (
    <Stack maw="60rem">
      <Card title={t("file.title")}>
        <FilePicker file={file} onChoose={choose} />
        <ReadOptionsFields options={options} report={report} onChange={read} />
        {report && <ColumnMapping importKind={importKind} options={options} report={report} onChange={read} />}
      </Card>

      {importer.choices && report && report.headers.length > 0 && (
        <importer.choices.Fields
          report={report}
          plan={plan}
          choices={choices}
          onChange={(next) => start({ choices: next })}
        />
      )}

      {/* A part of its own, which takes the focus when a button in it gives way to the next check. */}
      <Stack display={file ? undefined : "none"}>
        {stale && (
          <Alert color="yellow" icon={<TriangleAlert size={18} />}>
            {t("stale")}
          </Alert>
        )}

        {dryRun.pending && <ProgressBar progress={dryRun.progress} />}
        {faultReport && faults.length > 0 && (
          <Faults importKind={importKind} report={{ ...faultReport, faults }} options={options} onChange={read} />
        )}

        {dryRun.error && !faultReport && (
          <Stack gap="xs">
            <ErrorAlert error={dryRun.error} />
            <Button variant="default" mr="auto" onClick={() => start()}>
              {t("shared:retry")}
            </Button>
          </Stack>
        )}

        {plan && (
          <Card
            title={t("plan.title")}
            aside={dialog && <Button onClick={() => setConfirming(true)}>{t("plan.open")}</Button>}
          >
            {!dialog?.danger && !dialog?.disabled && (
              <Alert role="status" color={dialog ? undefined : "gray"} icon={<CircleCheck size={18} />} py="xs">
                {t(dialog ? "plan.ready" : "plan.nothing")}
              </Alert>
            )}

            {plan.report && <Warnings importKind={importKind} report={plan.report} />}
            {preview(plan, choices)}
          </Card>
        )}
      </Stack>

      <ColumnGuide importKind={importKind} />

      {confirming && dialog && (
        <ImportDialog
          {...dialog}
          apply={(onProgress) =>
            importer.run({ upload: { ...options, content: file?.content }, choices, confirmed: plan, onProgress })
          }
          onDone={onDone}
          onStale={checkAgain}
          onClose={() => setConfirming(false)}
        />
      )}
    </Stack>
  );
}
