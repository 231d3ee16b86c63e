import { create } from "@bufbuild/protobuf";
import { durationFromMs, type Timestamp, timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import { Backlog, type Job, JobSchema, ScheduleType } from "@dakik/client/automation/v1/job";
import type { CommandDraft } from "../../commands/CommandFields";
import { draftOf, payloadOf } from "../../commands/payload";
import { durationText, parseDuration } from "../../schedule/duration";
import { jsonText } from "../../shared/CodeBlock";
import { type Label, sortedLabels } from "../../shared/labels";
import { browserZone } from "../../shared/timeZone";

/** A job as its form holds it. The fields are named as the job's are. */
export interface JobDraft extends CommandDraft {
  name: string;
  deviceId: string;
  scheduleType: ScheduleType;
  scheduleExpr: string;
  timezone: string;
  enabled: boolean;
  labels: Label[];
  priority: number | string;
  validFrom: string | null;
  validTo: string | null;
  retry: { delays: string; nonRetryableCodes: string[] };
  ackTimeout: string;
  maxLateness: string;
  backlog: keyof typeof Backlog;
}

type Field = keyof JobDraft;

// Half of one of these from each of two people would be a job that neither meant.
const linkedFields: Field[][] = [
  ["scheduleType", "scheduleExpr"],
  ["commandType", "commandPayload"],
];

export function newJob(deviceId: string): Job {
  return create(JobSchema, {
    deviceId,
    scheduleType: ScheduleType.CRON,
    scheduleExpr: "0 6 * * *",
    timezone: browserZone,
    enabled: true,
    retry: { delays: [1, 5, 15].map((minutes) => durationFromMs(minutes * 60_000)) },
    backlog: Backlog.KEEP_LATEST,
  });
}

export function draftOfJob(job: Job, types: CommandType[]): JobDraft {
  const { name, deviceId, scheduleType, scheduleExpr, timezone, commandType } = job;
  const instant = (time?: Timestamp): string | null => (time ? timestampDate(time).toISOString() : null);

  return {
    name,
    deviceId,
    scheduleType,
    scheduleExpr,
    timezone,
    commandType,
    commandPayload: draftOf(types.find((type) => type.name === commandType)?.fields ?? [], job.commandPayload),
    enabled: job.enabled ?? true,
    labels: sortedLabels(job.labels),
    priority: job.priority ?? "",
    validFrom: instant(job.validFrom),
    validTo: instant(job.validTo),
    retry: {
      delays: job.retry?.delays.map(durationText).join(", ") ?? "",
      nonRetryableCodes: job.retry?.nonRetryableCodes ?? [],
    },
    ackTimeout: job.ackTimeout ? durationText(job.ackTimeout) : "",
    maxLateness: job.maxLateness ? durationText(job.maxLateness) : "",
    backlog: Backlog[job.backlog] as keyof typeof Backlog,
  };
}

export function jobOfDraft(draft: JobDraft): Job {
  const instant = (text: string | null): Timestamp | undefined =>
    text ? timestampFromDate(new Date(text)) : undefined;
  const delays = splitList(draft.retry.delays).flatMap((text) => parseDuration(text) ?? []);

  return create(JobSchema, {
    ...draft,
    name: draft.name.trim(),
    deviceId: draft.deviceId.trim(),
    commandPayload: payloadOf(draft.commandPayload),
    labels: Object.fromEntries(draft.labels),
    priority: draft.priority === "" ? undefined : Number(draft.priority),
    validFrom: instant(draft.validFrom),
    validTo: instant(draft.validTo),
    // Codes beside no delays would bring the default delays back.
    retry: { delays, nonRetryableCodes: delays.length > 0 ? draft.retry.nonRetryableCodes : [] },
    ackTimeout: parseDuration(draft.ackTimeout.trim()),
    maxLateness: parseDuration(draft.maxLateness.trim()),
    backlog: Backlog[draft.backlog],
  });
}

/** The items of a text such as "1m, 5m". */
export function splitList(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

export function changedFields(before: JobDraft, after: JobDraft): Field[] {
  return (Object.keys(before) as Field[]).filter((field) => jsonText(before[field]) !== jsonText(after[field]));
}

/** The update mask: what was not touched is not sent, and so cannot be altered on its way through the form. */
export function maskOf(before: JobDraft, after: JobDraft): string[] {
  return changedFields(before, after).map((field) => JobSchema.field[field].name);
}

/** Carries what was typed over `base` onto `theirs`, the job as someone else has since saved it. */
export function rebase(base: JobDraft, mine: JobDraft, theirs: JobDraft): JobDraft {
  const kept = changedFields(base, mine).flatMap(
    (field) => linkedFields.find((group) => group.includes(field)) ?? field,
  );

  return { ...theirs, ...Object.fromEntries(kept.map((field) => [field, mine[field]])) };
}
