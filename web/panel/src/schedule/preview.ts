import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { PreviewScheduleRequestSchema } from "@dakik/client/automation/v1/automation_service";
import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import { dayOf, startOfDay } from "../shared/timeZone";

/** Asks for a stored job's next times. Its `timezone` must be the one in effect, even if that is its device's. */
export function previewRequest(job: Job, count: number): MessageInitShape<typeof PreviewScheduleRequestSchema> {
  const { scheduleType, timezone, location, validTo } = job;
  const scheduleExpr = asAccepted(job.scheduleExpr);
  const deviceId = scheduleType === ScheduleType.SUN ? job.deviceId : "";

  return { scheduleType, scheduleExpr, timezone, location, deviceId, validFrom: startOf(job), validTo, count };
}

/** A preview refuses `?` with numbered weekdays, as a new job would be refused. In a stored schedule it means `*`. */
export function asAccepted(stored: string): string {
  return stored.replaceAll("?", "*");
}

/** An interval and a rule count from the job's creation, which a preview would take to be now. */
export function startOf({ scheduleType, timezone, validFrom, createdAt }: Job): Timestamp | undefined {
  if (validFrom || !createdAt) {
    return validFrom;
  }

  if (scheduleType === ScheduleType.RRULE) {
    return timestampFromDate(startOfDay(dayOf(timestampDate(createdAt), timezone), timezone));
  }

  return scheduleType === ScheduleType.INTERVAL ? createdAt : undefined;
}
