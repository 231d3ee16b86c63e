import { durationMs, type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { ForecastOutcome, type ForecastRun } from "@dakik/client/automation/v1/forecast";
import { WaitReason } from "@dakik/client/automation/v1/run";
import { t } from "i18next";
import { dayOf } from "../shared/days";
import { formatDuration, formatTime } from "../shared/format";
import { jobName } from "../shared/resourceLinks";

export const outcomes = ["onTime", "delayed", "cutShort", "held", "lost"] as const;

export type Outcome = (typeof outcomes)[number];

/** As the summary counts it: a hold's stop is meant to end a run early, and so is no fault of the plan. */
export function outcomeOf(run: ForecastRun): Outcome {
  switch (run.outcome) {
    case ForecastOutcome.ON_TIME:
      return "onTime";
    case ForecastOutcome.DELAYED:
      return run.cutShort && run.holdId === 0n ? "cutShort" : "delayed";
    case ForecastOutcome.HELD:
      return "held";
    default:
      return "lost";
  }
}

export const warnings = ["tight", "closedValves"] as const;

/** What is wrong with a run that does start, whatever its outcome. */
export function warningsOf(run: ForecastRun): (typeof warnings)[number][] {
  return warnings.filter((name) => run[name]);
}

export function isMisfit(run: ForecastRun): boolean {
  return ["lost", "cutShort"].includes(outcomeOf(run)) || warningsOf(run).length > 0;
}

/** A job that has not been saved has no number to go by. */
export function nameOf({ jobId, jobName: name }: ForecastRun): string {
  return jobId > 0n ? jobName({ id: jobId, name }) : name;
}

/** As in "Mon 5 Jan, 05:30". */
export function formatMoment(time: Timestamp | undefined): string {
  const parts = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;

  return time ? formatTime(time, { dateStyle: undefined, timeStyle: undefined, ...parts }) : "–";
}

/** As in "05:30". */
export function formatClock(time: Timestamp): string {
  return formatTime(time, { dateStyle: undefined, timeStyle: "short" });
}

/** When a run is on, as in "05:30–06:00", or else when it falls due. A time on another day than `date` says which. */
export function formatHours({ scheduledAt, startsAt, endsAt }: ForecastRun, date: string): string {
  const time = startsAt ?? scheduledAt;

  if (!time) {
    return "";
  }

  const start = dayOf(timestampMs(time)) === date ? formatClock(time) : formatMoment(time);

  if (!startsAt || !endsAt) {
    return startsAt ? `${start}–…` : start;
  }

  return `${start}–${timestampMs(endsAt) - timestampMs(startsAt) < 86_400_000 ? formatClock(endsAt) : formatMoment(endsAt)}`;
}

/** What a run waits for, what ends it and what is wrong with it. Empty for one that goes as planned. */
export function explain(run: ForecastRun): string {
  const adjusted = run.adjustmentPercent > 0 && t("forecast:adjusted", { percent: run.adjustmentPercent });
  const tight = run.tight && t("forecast:tight");
  const closed = run.closedValves && t("forecast:closedValves", { duration: roughly(durationMs(run.closedValves)) });

  return [explainWait(run), tight, explainEnd(run), closed, adjusted].filter(Boolean).join(" ");
}

const waits: Partial<Record<WaitReason, "limit" | "window" | "activity">> = {
  [WaitReason.LIMIT]: "limit",
  [WaitReason.WINDOW]: "window",
  [WaitReason.ACTIVITY]: "activity",
};

function explainWait(run: ForecastRun): string {
  if (run.waitReason === WaitReason.UNSPECIFIED && run.outcome !== ForecastOutcome.DELAYED) {
    return "";
  }

  const duration = between(run.scheduledAt, run.startsAt ?? run.endsAt) ?? t("forecast:wait.endless");

  return t(`forecast:wait.${waits[run.waitReason] ?? "other"}`, { duration, name: run.limitName });
}

function explainEnd(run: ForecastRun): string {
  const id = String(run.holdId);

  if (run.cutShort) {
    const duration = between(run.startsAt, run.endsAt);

    return run.holdId > 0n ? t("forecast:end.cutByHold", { id, duration }) : t("forecast:end.cut", { duration });
  }

  switch (run.errorCode) {
    case "ON_HOLD":
      return t("forecast:end.hold", { id });
    case "RETIRED":
    case "EXPIRED":
    case "SUPERSEDED":
    case "MISSED":
      return t(`forecast:end.${run.errorCode}`);
    default:
      return run.errorMessage;
  }
}

function between(from: Timestamp | undefined, until: Timestamp | undefined): string | undefined {
  return from && until && roughly(timestampMs(until) - timestampMs(from));
}

function roughly(milliseconds: number): string {
  return formatDuration(Math.round(milliseconds / 1000) * 1000, 2);
}
