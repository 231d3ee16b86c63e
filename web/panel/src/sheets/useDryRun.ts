import { tableReportOf } from "@dakik/client";
import type { TableReport } from "@dakik/client/api/v1/table";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { Call, ChosenFile, Importer, Outcome, Progress, Reading } from "./importer";

export interface DryRun<Plan> {
  file?: ChosenFile;
  reading: Reading;
  /** Checks a file, and gives up the check before it. */
  start: (file: ChosenFile | undefined, reading: Reading) => void;
  pending: boolean;
  progress?: Progress;
  plan?: Plan;
  error: Error | null;
  /** How the file was last read. It outlasts the next check, so that the choices drawn from it stay in place. */
  report?: TableReport;
}

/** Keeps a file, how to read it, and what importing it that way would do. */
export function useDryRun<Plan extends Outcome>({ run }: Importer<Plan>): DryRun<Plan> {
  const [chosen, setChosen] = useState<{ file?: ChosenFile; reading: Reading }>({ reading: {} });
  const [progress, setProgress] = useState<Progress>();
  const [report, setReport] = useState<TableReport>();
  const underWay = useRef<AbortController>(null);

  // A query would be repeated by live refresh, and its cache would keep the file.
  const check = useMutation({ mutationFn: (call: Call<Plan>) => run(call), gcTime: 0 });

  useEffect(() => () => underWay.current?.abort(), []);

  function start(file: ChosenFile | undefined, reading: Reading): void {
    underWay.current?.abort();
    underWay.current = new AbortController();
    setChosen({ file, reading });
    setProgress(undefined);

    if (file !== chosen.file) {
      setReport(undefined);
    }

    if (!file) {
      check.reset();

      return;
    }

    check.mutate(
      { upload: { ...reading, content: file.content }, signal: underWay.current.signal, onProgress: setProgress },
      { onSettled: (plan, error) => setReport((old) => plan?.report ?? tableReportOf(error) ?? old) },
    );
  }

  return { ...chosen, start, pending: check.isPending, progress, plan: check.data, error: check.error, report };
}
