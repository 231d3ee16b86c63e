import { create } from "@bufbuild/protobuf";
import {
  type RecipientCounts,
  RecipientCountsSchema,
  type Run,
  RunStage,
  RunStatus,
} from "@dakik/client/notification/v1/run";

export function countsOf(run: Run): RecipientCounts {
  return run.counts ?? create(RecipientCountsSchema);
}

/** Whether the day can still be approved or cancelled, and has somebody to mail. */
export function isUndecided({ stage }: Run): boolean {
  return stage === RunStage.WAITING || stage === RunStage.AUTOMATIC;
}

/** Whether those who are pending will never be mailed. */
export function isClosed(run: Run): boolean {
  return run.status === RunStatus.CANCELLED || run.stage === RunStage.MISSED || run.purgedAt !== undefined;
}
