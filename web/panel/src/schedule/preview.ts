import type { MessageInitShape } from "@bufbuild/protobuf";
import type { PreviewScheduleRequestSchema } from "@dakik/client/automation/v1/automation_service";
import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";

type Scheduled = Pick<Job, "scheduleType" | "scheduleExpr" | "timezone" | "validFrom" | "validTo" | "createdAt">;

/** Asks for a job's next times. An interval counts from the job's creation, which a preview would take to be now. */
export function previewRequest(job: Scheduled, count: number): MessageInitShape<typeof PreviewScheduleRequestSchema> {
  const { scheduleType, scheduleExpr, timezone, validTo } = job;
  const validFrom = job.validFrom ?? (scheduleType === ScheduleType.INTERVAL ? job.createdAt : undefined);

  return { scheduleType, scheduleExpr, timezone, validFrom, validTo, count };
}
