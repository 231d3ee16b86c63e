import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { createQueryOptions } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { useQueries } from "@tanstack/react-query";
import { previewOf } from "../schedule/preview";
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

  // Jobs on one schedule ask the same question, which may be in the list only once.
  const questions = firsts.map(({ job }) => createQueryOptions(method, previewOf(job, count), { transport }));
  const keys = questions.map(({ queryKey }) => JSON.stringify(queryKey));
  const distinct = new Map(questions.map((question) => [JSON.stringify(question.queryKey), question]));
  const answers = useQueries({ queries: [...distinct.values()] });

  return soonest(
    firsts.flatMap((first, index) => {
      const answer = answers[[...distinct.keys()].indexOf(keys[index] ?? "")];

      return answer?.isSuccess ? answer.data.times.map((time) => ({ job: first.job, time })) : first;
    }),
  );
}
