import { tableReportOf } from "@dakik/client";
import { Alert, Button, Stack } from "@mantine/core";
import { CircleCheck, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import type { QuestionProps } from "../shared/Question";
import { Refusal } from "../shared/Refusal";
import { ColumnChoices } from "./ColumnChoices";
import { ColumnGuide } from "./ColumnGuide";
import { Faults, Warnings } from "./Faults";
import { FileChoice } from "./FileChoice";
import { ImportQuestion } from "./ImportQuestion";
import type { ChosenFile, Importer, Outcome, Reading } from "./importer";
import { ProgressBar } from "./ProgressBar";
import { ReadingChoices } from "./ReadingChoices";
import { useDryRun } from "./useDryRun";

interface Props<Plan extends Outcome> {
  importer: Importer<Plan>;
  /** Shows what the file would do. */
  preview: (plan: Plan) => ReactNode;
  /** What to ask before doing it, and what a toast says afterwards. Nothing, if the file would change nothing. */
  question: (plan: Plan) => (Omit<QuestionProps, "onClose"> & { done: string }) | undefined;
  onDone: () => void;
}

/** Takes a file, shows its faults or what it would do, and imports it once that is confirmed. */
export function ImportFlow<Plan extends Outcome>({ importer, preview, question, onDone }: Props<Plan>): ReactNode {
  const { t } = useTranslation(["sheets", "shared"]);
  const { file, reading, start, plan, report, ...dryRun } = useDryRun(importer);
  const [asking, setAsking] = useState(false);
  const [overtaken, setOvertaken] = useState(false);

  const { form } = importer;
  const asked = plan && question(plan);
  const faulty = tableReportOf(dryRun.error);

  function choose(next: ChosenFile | undefined): void {
    // A file that comes again, mended, is read as before. Another may have other columns and dates.
    start(next, !file || next?.name === file.name ? reading : {});
    setOvertaken(false);
  }

  function read(change: Reading): void {
    start(file, { ...reading, ...change });
  }

  function checkAgain(): void {
    setAsking(false);
    setOvertaken(true);
    start(file, reading);
  }

  return (
    <Stack maw="60rem">
      <Card title={t("file.title")}>
        <FileChoice file={file} onChoose={choose} />
        <ReadingChoices reading={reading} report={report} onChange={read} />
        {report && <ColumnChoices form={form} reading={reading} report={report} onChange={read} />}
      </Card>

      {/* A part of its own, which takes the focus when a button in it gives way to the next check. */}
      <Stack display={file ? undefined : "none"}>
        {overtaken && (
          <Alert color="yellow" icon={<TriangleAlert size={18} />}>
            {t("overtaken")}
          </Alert>
        )}

        {dryRun.pending && <ProgressBar progress={dryRun.progress} />}
        {faulty && <Faults form={form} report={faulty} reading={reading} onChange={read} />}

        {dryRun.error && !faulty && (
          <Stack gap="xs">
            <Refusal error={dryRun.error} />
            <Button variant="default" mr="auto" onClick={() => start(file, reading)}>
              {t("shared:retry")}
            </Button>
          </Stack>
        )}

        {plan && (
          <Card
            title={t("plan.title")}
            aside={asked && <Button onClick={() => setAsking(true)}>{t("plan.open")}</Button>}
          >
            <Alert role="status" color={asked ? undefined : "gray"} icon={<CircleCheck size={18} />} py="xs">
              {t(asked ? "plan.ready" : "plan.nothing")}
            </Alert>

            {plan.report && <Warnings form={form} report={plan.report} />}
            {preview(plan)}
          </Card>
        )}
      </Stack>

      <ColumnGuide form={form} />

      {asking && asked && (
        <ImportQuestion
          {...asked}
          apply={(onProgress) =>
            importer.run({ upload: { ...reading, content: file?.content }, confirmed: plan, onProgress })
          }
          onDone={onDone}
          onOvertaken={checkAgain}
          onClose={() => setAsking(false)}
        />
      )}
    </Stack>
  );
}
