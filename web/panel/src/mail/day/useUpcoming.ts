import { useQuery } from "@connectrpc/connect-query";
import { type ListRunsResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Run, RunStage } from "@dakik/client/notification/v1/run";
import type { UseQueryResult } from "@tanstack/react-query";

export interface Upcoming {
  today: string;
  enabled: boolean;
  /** The days from today on that have a record, nearest first. */
  runs: Run[];
  /** Those of them that wait for a person's approval. */
  waiting: Run[];
}

/** Today and the days ahead. Unlike the settings, a viewer may read this too. */
export function useUpcoming(): UseQueryResult<Upcoming, Error> {
  return useQuery(NotificationService.method.listRuns, { upcoming: true }, { select: asUpcoming });
}

function asUpcoming({ today, enabled, runs: newestFirst }: ListRunsResponse): Upcoming {
  const runs = [...newestFirst].reverse();

  return { today, enabled, runs, waiting: runs.filter((run) => run.stage === RunStage.WAITING) };
}
