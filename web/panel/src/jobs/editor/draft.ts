import { create } from "@bufbuild/protobuf";
import { durationFromMs, type Timestamp, timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import { Backlog, type Job, JobSchema, ScheduleType } from "@dakik/client/automation/v1/job";
import type { CommandDraft } from "../../commands/CommandFields";
import { draftOf, payloadOf } from "../../commands/payload";
import { durationText, parseDuration } from "../../schedule/duration";
import { jsonText } from "../../shared/CodeBlock";
import { type Label, sortedLabels } from "../../shared/labels";
import { locationText, parseLocation } from "../../shared/location";
import { dayOf, startOfDay } from "../../shared/timeZone";
import type { JobZone } from "./zone";

/** A job as its form holds it. The fields are named as the job's are, but for `firstDay`. */
export interface JobDraft extends CommandDraft {
  name: string;
  deviceId: string;
  scheduleType: ScheduleType;
  scheduleExpr: string;
  /** Empty to follow the device's. */
  timezone: string;
  location: string;
  window: { start: string; end: string } | null;
  /** The day from which a rule counts, in place of `validFrom`. As an instant it would change its day with the zone. */
  firstDay: string;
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
  ["validFrom", "firstDay"],
  ["commandType", "commandPayload"],
];

export function newJob(deviceId: string): Job {
  return create(JobSchema, {
    deviceId,
    scheduleType: ScheduleType.CRON,
    scheduleExpr: "0 6 * * *",
    enabled: true,
    retry: { delays: [1, 5, 15].map((minutes) => durationFromMs(minutes * 60_000)) },
    backlog: Backlog.KEEP_LATEST,
  });
}

export function draftOfJob(job: Job, types: CommandType[]): JobDraft {
  const { name, deviceId, scheduleType, scheduleExpr, timezone, window, commandType } = job;
  const instant = (time?: Timestamp): string | null => (time ? timestampDate(time).toISOString() : null);

  return {
    name,
    deviceId,
    scheduleType,
    scheduleExpr,
    timezone: job.timezoneFromDevice ? "" : timezone,
    location: locationText(job.location),
    window: window ? { start: window.start, end: window.end } : null,
    firstDay: firstDayOf(job),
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

function firstDayOf({ scheduleType, validFrom, timezone }: Job): string {
  if (scheduleType !== ScheduleType.RRULE || !validFrom) {
    return "";
  }

  const start = timestampDate(validFrom);
  const day = dayOf(start, timezone);

  return startOfDay(day, timezone).getTime() === start.getTime() ? day : "";
}

/** When the job becomes valid, if its schedule is read in `zone`. */
export function validFromOf({ scheduleType, firstDay, validFrom }: JobDraft, zone: string): string | null {
  return scheduleType === ScheduleType.RRULE && firstDay ? startOfDay(firstDay, zone).toISOString() : validFrom;
}

export function jobOfDraft(draft: JobDraft, zone: JobZone): Job {
  const instant = (text: string | null): Timestamp | undefined =>
    text ? timestampFromDate(new Date(text)) : undefined;
  const delays = splitList(draft.retry.delays).flatMap((text) => parseDuration(text) ?? []);

  return create(JobSchema, {
    ...draft,
    name: draft.name.trim(),
    deviceId: draft.deviceId.trim(),
    timezone: zone.source === "device" || zone.source === "none" ? "" : zone.name,
    location: draft.scheduleType === ScheduleType.SUN ? parseLocation(draft.location) : undefined,
    window: draft.window ?? undefined,
    commandPayload: payloadOf(draft.commandPayload),
    labels: Object.fromEntries(draft.labels),
    priority: draft.priority === "" ? undefined : Number(draft.priority),
    validFrom: instant(validFromOf(draft, zone.name)),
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
  const fields = new Set(changedFields(before, after).map((field) => (field === "firstDay" ? "validFrom" : field)));

  if (after.firstDay && (fields.has("scheduleType") || fields.has("timezone"))) {
    fields.add("validFrom");
  }

  if (after.location && fields.has("scheduleType")) {
    fields.add("location");
  }

  return [...fields].map((field) => JobSchema.field[field].name);
}

/** Carries what was typed over `base` onto `theirs`, the job as someone else has since saved it. */
export function rebase(base: JobDraft, mine: JobDraft, theirs: JobDraft): JobDraft {
  const kept = changedFields(base, mine).flatMap(
    (field) => linkedFields.find((group) => group.includes(field)) ?? field,
  );

  return { ...theirs, ...Object.fromEntries(kept.map((field) => [field, mine[field]])) };
}
