import { ErrorReason, reasonOf } from "@dakik/client";
import { notifications } from "@mantine/notifications";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Question, type QuestionProps } from "../shared/Question";
import { Refusal } from "../shared/Refusal";
import type { Progress } from "./importer";
import { ProgressBar } from "./ProgressBar";

interface Props extends QuestionProps {
  apply: (onProgress: (progress: Progress) => void) => Promise<unknown>;
  /** What a toast says on success. */
  done: string;
  onDone: () => void;
  /** The dry run no longer holds. */
  onOvertaken: () => void;
}

/** Asks, then imports, and shows how far that has come. */
export function ImportQuestion({ apply, done, onDone, onOvertaken, ...question }: Props): ReactNode {
  const queryClient = useQueryClient();
  const [progress, setProgress] = useState<Progress>();

  const importing = useMutation({
    mutationFn: () => apply(setProgress),
    gcTime: 0,
    onSuccess: () => {
      notifications.show({ message: done });
      void queryClient.invalidateQueries();
    },
  });

  function confirm(): void {
    setProgress(undefined);

    // Unlike the toast, these are dropped if the person has gone to another page meanwhile.
    importing.mutate(undefined, {
      onSuccess: onDone,
      onError: (error) =>
        [ErrorReason.STALE_ETAG, ErrorReason.INVALID_TABLE].includes(reasonOf(error)) && onOvertaken(),
    });
  }

  return (
    <Question
      {...question}
      pending={importing.isPending || importing.isSuccess}
      answer={importing.isPending ? <ProgressBar progress={progress} /> : <Refusal error={importing.error} />}
      onConfirm={confirm}
    />
  );
}
