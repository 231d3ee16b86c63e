import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { createQueryOptions } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { useQueries } from "@tanstack/react-query";
import { previewRequest } from "../schedule/preview";
import { transport } from "../shared/queries";

export interface Occurrence {
  job: Job;
  time: Timestamp;
}

/** The next `count` occurrences among the jobs, soonest first. Only the `count` jobs that are due first can have one. */
export function useUpcoming(jobs: Job[], count: number): Occurrence[] {
  const soonest = (occurrences: Occurrence[]): Occurrence[] =>
    occurrences.toSorted((one, other) => timestampMs(one.time) - timestampMs(other.time)).slice(0, count);

  const firsts = soonest(jobs.flatMap((job) => (job.nextRunAt ? { job, time: job.nextRunAt } : [])));
  const method = AutomationService.method.previewSchedule;

  // Jobs on one schedule make the same query, which may be in the list only once.
  const queries = firsts.map(({ job }) => createQueryOptions(method, previewRequest(job, count), { transport }));
  const keys = queries.map(({ queryKey }) => JSON.stringify(queryKey));
  const distinct = new Map(queries.map((query) => [JSON.stringify(query.queryKey), query]));
  const results = useQueries({ queries: [...distinct.values()] });

  return soonest(
    firsts.flatMap((first, index) => {
      const result = results[[...distinct.keys()].indexOf(keys[index] ?? "")];

      return result?.isSuccess ? result.data.times.map((time) => ({ job: first.job, time })) : first;
    }),
  );
}
