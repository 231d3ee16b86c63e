import type { Hold, HoldProgress } from "@dakik/client/automation/v1/hold";

/** Whether the hold sends commands, and so has progress. */
export function sendsCommands({ stop, commandType }: Hold): boolean {
  return stop || commandType !== "";
}

export function unconfirmedCount(progress: HoldProgress | undefined): number {
  return progress ? progress.pending + progress.failed : 0;
}

export function deviceCount(progress: HoldProgress): number {
  return progress.confirmed + unconfirmedCount(progress);
}
