import { ErrorReason, reasonOf } from "@dakik/client";
import { notifications } from "@mantine/notifications";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { ErrorAlert } from "../shared/ErrorAlert";
import { FormDialog, type FormDialogProps } from "../shared/FormDialog";
import { showLateFailure, useStillShown } from "../shared/lateOutcome";
import type { Progress } from "./importer";
import { ProgressBar } from "./ProgressBar";

const outOfDate = [ErrorReason.STALE_ETAG, ErrorReason.INVALID_TABLE, ErrorReason.REMOVALS_NOT_CONFIRMED];

interface Props<Result> extends FormDialogProps {
  apply: (onProgress: (progress: Progress) => void) => Promise<Result>;
  /** What a toast says on success. */
  done: string;
  onDone: (result: Result) => void;
  /** The dry run is out of date. */
  onStale: () => void;
}

/** Asks, then imports, and shows how far that has come. */
export function ImportDialog<Result>({ apply, done, onDone, onStale, ...dialog }: Props<Result>): ReactNode {
  const queryClient = useQueryClient();
  const [progress, setProgress] = useState<Progress>();

  // `isPending` shows only in the next render, and a second click can come before that.
  const sent = useRef(false);
  const shown = useStillShown();

  const importing = useMutation({
    mutationFn: () => apply(setProgress),
    gcTime: 0,
    onSuccess: () => {
      notifications.show({ message: done });
      void queryClient.invalidateQueries();
    },
    onError: (error) => {
      sent.current = false;

      if (!shown.current) {
        showLateFailure(error);
      }
    },
  });

  function confirm(): void {
    if (sent.current) {
      return;
    }

    sent.current = true;
    setProgress(undefined);

    // Unlike the toast, these are dropped if the person has gone to another page meanwhile.
    importing.mutate(undefined, {
      onSuccess: onDone,
      onError: (error) => outOfDate.includes(reasonOf(error)) && onStale(),
    });
  }

  return (
    <FormDialog
      {...dialog}
      pending={importing.isPending || importing.isSuccess}
      feedback={importing.isPending ? <ProgressBar progress={progress} /> : <ErrorAlert error={importing.error} />}
      onConfirm={confirm}
    />
  );
}
