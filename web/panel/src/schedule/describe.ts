import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import cronstrue from "cronstrue";
import "cronstrue/locales/tr";
import i18next, { t } from "i18next";
import { formatDay, formatDuration, locale } from "../shared/format";
import { type Daily, parseDaily, week, weekdayName } from "./daily";
import { parseInterval } from "./duration";

const shorthands: Record<string, string> = {
  "@YEARLY": "0 0 1 1 *",
  "@ANNUALLY": "0 0 1 1 *",
  "@MONTHLY": "0 0 1 * *",
  "@WEEKLY": "0 0 * * 0",
  "@DAILY": "0 0 * * *",
  "@MIDNIGHT": "0 0 * * *",
  "@HOURLY": "0 * * * *",
};

/** Describes a schedule that the server has accepted; undefined where a description might mislead. */
export function describeSchedule(job: Pick<Job, "scheduleType" | "scheduleExpr">): string | undefined {
  const expression = job.scheduleExpr.trim();

  switch (job.scheduleType) {
    case ScheduleType.CRON:
      return describeCron(expression.toUpperCase());
    case ScheduleType.INTERVAL: {
      const period = parseInterval(expression);

      return period && t("schedule:describe.interval", { period: formatDuration(period) });
    }
    default:
      return describeOnce(expression.toUpperCase());
  }
}

function describeCron(expression: string): string | undefined {
  const given = (shorthands[expression] ?? expression).replaceAll("?", "*").split(/\s+/);
  const fields = given.length === 5 ? ["0", ...given] : given;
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

  const names = new Intl.ListFormat(locale()).format(days.map((day) => weekdayName(day, "long")));

  return t("schedule:describe.someDays", { time, days: names });
}

function describeOnce(expression: string): string | undefined {
  const [, day, clock = "", offset] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(Z|[+-]\d\d:\d\d)?$/.exec(expression) ?? [];
  const time = clock.replace(/(?<=\d\d:\d\d):00$/, "") + (offset ? ` UTC${offset.replace("Z", "")}` : "");

  return day && t("schedule:describe.once", { day: formatDay(day), time });
}
