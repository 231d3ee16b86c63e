import { tableReportOf } from "@dakik/client";
import type { TableReport } from "@dakik/client/api/v1/table";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { ChosenFile, ImportCall, Importer, ImportResult, Progress, ReadOptions } from "./importer";

interface Chosen<Choices> {
  file?: ChosenFile;
  options: ReadOptions;
  choices: Partial<Choices>;
}

export interface DryRun<Plan, Choices> extends Chosen<Choices> {
  /** Checks a file, and gives up the check before it. */
  start: (change?: Partial<Chosen<Choices>>) => void;
  pending: boolean;
  progress?: Progress;
  plan?: Plan;
  error: Error | null;
  /** How the file was last read. It is kept during the next check, so that the fields built from it stay in place. */
  report?: TableReport;
}

/** Keeps a file, how to read it, and what importing it that way would do. */
export function useDryRun<Plan extends ImportResult, Choices>({ run }: Importer<Plan, Choices>): DryRun<Plan, Choices> {
  const [chosen, setChosen] = useState<Chosen<Choices>>({ options: {}, choices: {} });
  const [progress, setProgress] = useState<Progress>();
  const [report, setReport] = useState<TableReport>();
  const controller = useRef<AbortController>(null);

  // A query would be repeated by live refresh, and its cache would keep the file.
  const check = useMutation({ mutationFn: (call: ImportCall<Plan, Choices>) => run(call), gcTime: 0 });

  useEffect(() => () => controller.current?.abort(), []);

  function start(change?: Partial<Chosen<Choices>>): void {
    const { file, options, choices } = { ...chosen, ...change };

    controller.current?.abort();
    controller.current = new AbortController();
    setChosen({ file, options, choices });
    setProgress(undefined);

    if (file !== chosen.file) {
      setReport(undefined);
    }

    if (!file) {
      check.reset();

      return;
    }

    check.mutate(
      {
        upload: { ...options, content: file.content },
        choices,
        signal: controller.current.signal,
        onProgress: setProgress,
      },
      { onSettled: (plan, error) => setReport((old) => plan?.report ?? tableReportOf(error) ?? old) },
    );
  }

  return { ...chosen, start, pending: check.isPending, progress, plan: check.data, error: check.error, report };
}
