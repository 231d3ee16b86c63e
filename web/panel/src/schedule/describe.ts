import { timestampDate } from "@bufbuild/protobuf/wkt";
import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import cronstrue from "cronstrue";
import "cronstrue/locales/tr";
import i18next, { t } from "i18next";
import { formatDay, formatDuration, locale } from "../shared/format";
import { supportedZone, wallTimeOf } from "../shared/timeZone";
import { cronFields, valuesOf, weekdayCodes } from "./cronField";
import { clockTime, type Daily, parseDaily, week, weekdayName } from "./daily";
import { parseInterval } from "./duration";
import { partsOf } from "./rule";
import { parseSun, type Sun } from "./sun";

const shorthands: Record<string, string> = {
  "@YEARLY": "0 0 1 1 *",
  "@ANNUALLY": "0 0 1 1 *",
  "@MONTHLY": "0 0 1 * *",
  "@WEEKLY": "0 0 * * 0",
  "@DAILY": "0 0 * * *",
  "@MIDNIGHT": "0 0 * * *",
  "@HOURLY": "0 * * * *",
};

type Described = Pick<Job, "scheduleType" | "scheduleExpr"> & Partial<Pick<Job, "timezone" | "validFrom">>;

/** Describes a schedule that the server has accepted; undefined where a description might mislead. */
export function describeSchedule(job: Described): string | undefined {
  const expression = job.scheduleExpr.trim();

  switch (job.scheduleType) {
    case ScheduleType.CRON:
      return describeCron(expression.toUpperCase());
    case ScheduleType.INTERVAL: {
      const period = parseInterval(expression);

      return period && t("schedule:describe.interval", { period: formatDuration(period) });
    }
    case ScheduleType.SUN: {
      const sun = parseSun(expression);

      return sun && describeSun(sun);
    }
    case ScheduleType.RRULE:
      return describeRule(job);
    default:
      return describeOnce(expression.toUpperCase());
  }
}

function describeCron(expression: string): string | undefined {
  const given = (shorthands[expression] ?? expression).replaceAll("?", "*").split(/\s+/);
  const fields = unwrap(given.length === 5 ? ["0", ...given] : given);
  const daily = fields[0] === "0" && parseDaily(fields.slice(1).join(" "));

  if (daily) {
    return describeDaily(daily);
  }

  if (!cronstrueIsAccurate(fields)) {
    return undefined;
  }

  try {
    return cronstrue.toString(fields.join(" "), { locale: i18next.language, use24HourTimeFormat: true });
  } catch {
    return undefined;
  }
}

/**
 * Writes out the ranges that wrap, which would read as one stretch of time: `22-2` on Fridays is the start and the end
 * of Friday, and no part of Saturday. On every day it is one stretch.
 */
function unwrap(fields: string[]): string[] {
  const { minute, hour, date } = cronFields;
  const everyDay = fields.slice(3).every((field) => field === "*");

  return fields.map((text, position) => {
    const field = [minute, minute, everyDay ? undefined : hour, date][position];
    const [, low, high] = /^(\d+)-(\d+)$/.exec(text) ?? [];

    return (field && Number(low) > Number(high) && valuesOf(text, field)?.join()) || text;
  });
}

/**
 * Whether cronstrue's sentence is true in Dakik. It is not for two day fields, of which Dakik may need only one to
 * match, nor for a step that does not divide its field: "every 45 minutes" would hide the gap of 15. And it calls
 * several minutes of some hours "every minute, at 06:00 and 18:00".
 */
function cronstrueIsAccurate([
  second = "",
  minute = "",
  hour = "",
  date = "",
  month = "",
  weekday = "",
]: string[]): boolean {
  const plain = (field: string): boolean => /^(\*|(\d+|[A-Z]{3})((,(\d+|[A-Z]{3}))*|-(\d+|[A-Z]{3})))$/.test(field);
  const even = (field: string, size: number): boolean => size % Number(/^\*\/(\d+)$/.exec(field)?.[1]) === 0;
  const single = (field: string): boolean => /^\d+$/.test(field);

  return (
    (single(second) || (minute === "*" && hour === "*")) &&
    (single(minute) || hour === "*" || (!/[,/]/.test(hour) && !minute.includes(","))) &&
    (plain(second) || even(second, 60)) &&
    (plain(minute) || even(minute, 60)) &&
    (plain(hour) || even(hour, 24)) &&
    (plain(date) || date === "L") &&
    plain(month) &&
    (plain(weekday) || /^([0-6]|[A-Z]{3})(L|#[1-5])$/.test(weekday)) &&
    !/^(0|SUN)-(7|SUN)$/.test(weekday) &&
    (date === "*" || weekday === "*")
  );
}

function describeDaily({ time, days }: Daily): string {
  if (days.length === week.length) {
    return t("schedule:describe.everyDay", { time });
  }

  if (days.join() === "1,2,3,4,5") {
    return t("schedule:describe.weekdays", { time });
  }

  return t("schedule:describe.someDays", { time, days: dayNames(days) });
}

function listed(items: string[]): string {
  return new Intl.ListFormat(locale()).format(items);
}

function dayNames(days: number[]): string {
  return listed(days.map((day) => weekdayName(day, "long")));
}

function inMonths(schedule: string, months: number[] | undefined): string {
  const names = months?.map((month) => new Date(2023, month - 1).toLocaleDateString(locale(), { month: "long" }));

  return names ? t("schedule:describe.inMonths", { schedule, months: listed(names) }) : schedule;
}

function describeSun({ moment, seconds, days, months }: Sun): string {
  const when =
    seconds === 0
      ? t(moment.endsWith("Sunrise") ? "schedule:sun.atSunrise" : "schedule:sun.atSunset")
      : t(`schedule:sun.${moment}`, { offset: formatDuration(seconds * 1000) });
  const which = days.length === week.length ? "everyDay" : days.join() === "1,2,3,4,5" ? "weekdays" : "someDays";

  return inMonths(t(`schedule:sun.${which}`, { when, days: dayNames(days) }), months);
}

/** Describes daily and weekly rules. What a rule does not say of its time of day, it takes from its start. */
function describeRule({ scheduleExpr, validFrom, timezone }: Described): string | undefined {
  const start = validFrom ? wallTimeOf(timestampDate(validFrom), supportedZone(timezone || "UTC")).slice(11) : "0:0:0";
  const [hour = "", minute = "", second = ""] = start.split(":");
  const { FREQ, INTERVAL, BYDAY, BYMONTH, BYHOUR, BYMINUTE, BYSECOND, WKST: _, ...others } = partsOf(scheduleExpr);

  const count = Number(INTERVAL ?? 1);
  const hours = valuesOf(BYHOUR ?? hour, cronFields.hour);
  const minutes = valuesOf(BYMINUTE ?? minute, cronFields.minute);
  const seconds = Number(BYSECOND ?? second);
  const codes = BYDAY?.split(",") ?? [];
  const days = week.filter((day) => codes.includes(weekdayCodes[day]?.slice(0, 2) ?? ""));
  const times = hours?.flatMap((hour) => minutes?.map((minute) => [hour, minute, ...(seconds ? [seconds] : [])]) ?? []);

  if (Object.keys(others).length > 0 || days.length !== codes.length || Number.isNaN(seconds) || !times?.length) {
    return undefined;
  }

  const time = listed(times.map((parts) => clockTime(...parts)));
  const months = BYMONTH ? valuesOf(BYMONTH, cronFields.month) : undefined;

  if (times.length > 6 || !(FREQ === "DAILY" || (FREQ === "WEEKLY" && BYDAY))) {
    return undefined;
  }

  if (count === 1) {
    return inMonths(describeDaily({ time, days: BYDAY ? days : week }), months);
  }

  if (FREQ === "WEEKLY") {
    return inMonths(t("schedule:describe.everyFewWeeks", { interval: count, days: dayNames(days), time }), months);
  }

  return BYDAY ? undefined : inMonths(t("schedule:describe.everyFewDays", { interval: count, time }), months);
}

function describeOnce(expression: string): string | undefined {
  const [, day, clock = "", offset] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(Z|[+-]\d\d:\d\d)?$/.exec(expression) ?? [];
  const time = clock.replace(/(?<=\d\d:\d\d):00$/, "") + (offset ? ` UTC${offset.replace("Z", "")}` : "");

  return day && t("schedule:describe.once", { day: formatDay(day), time });
}
