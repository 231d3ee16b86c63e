import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { createQueryOptions, useQuery } from "@connectrpc/connect-query";
import { AutomationService, type ListHoldsResponse } from "@dakik/client/automation/v1/automation_service";
import type { Hold, HoldProgress } from "@dakik/client/automation/v1/hold";
import { useQueries } from "@tanstack/react-query";
import { transport } from "../shared/queries";

const { getHold, listHolds } = AutomationService.method;

export interface HoldWithProgress {
  hold: Hold;
  progress?: HoldProgress;
}

export function withProgress({ holds, progress }: ListHoldsResponse): HoldWithProgress[] {
  return holds.map((hold) => ({ hold, progress: progress[String(hold.id)] }));
}

export function useHoldsInForce(): HoldWithProgress[] {
  const { data = [] } = useQuery(listHolds, { pageSize: 1000, excludeUpcoming: true }, { select: withProgress });

  return data;
}

/** Reads the holds that the server has named for a device or a job. An id of 0 stands for none. */
export function useHolds(ids: bigint[]): HoldWithProgress[] {
  const queries = [...new Set(ids)].filter(Boolean).map((id) => createQueryOptions(getHold, { id }, { transport }));

  return useQueries({ queries }).flatMap(({ data }) =>
    data?.hold ? { hold: data.hold, progress: data.progress } : [],
  );
}

/** Whether the hold will be in force at a time to come, unless somebody releases it. */
export function lastsUntil({ startsAt, until }: Hold, time: Timestamp): boolean {
  const at = timestampMs(time);

  return (!startsAt || timestampMs(startsAt) <= at) && (!until || at < timestampMs(until));
}
