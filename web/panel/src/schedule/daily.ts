import { locale } from "../shared/format";
import { cronFields, valuesOf } from "./cronField";

/** The commonest cron schedule: one time of day, on some days of the week. */
export interface Daily {
  time: string;
  /** Sunday is 0. */
  days: number[];
}

export const week = [1, 2, 3, 4, 5, 6, 0];

/** The days of cron's last field, from Monday on. */
export function parseWeekdays(field: string): number[] | undefined {
  const values = valuesOf(field, cronFields.weekday);

  return values && week.filter((day) => values.includes(day) || values.includes(day + 7));
}

export function clockTime(...parts: (number | string)[]): string {
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

export function parseDaily(expression: string): Daily | undefined {
  const [, minute = "", hour = "", weekdays = ""] = /^(\d\d?) (\d\d?) \* \* ([^\s?]+)$/.exec(expression) ?? [];
  const days = parseWeekdays(weekdays);

  return days && Number(minute) < 60 && Number(hour) < 24 ? { time: clockTime(hour, minute), days } : undefined;
}

/** Empty while the time or the days are. */
export function dailyExpression({ time, days }: Daily): string {
  const [hour, minute] = time.split(":").map(Number);

  if (!time || days.length === 0) {
    return "";
  }

  return `${minute} ${hour} * * ${days.length === week.length ? "*" : days.toSorted().join(",")}`;
}

export function weekdayName(day: number, weekday: "long" | "short"): string {
  // 2023 began on a Sunday.
  return new Date(2023, 0, 1 + day).toLocaleDateString(locale(), { weekday });
}
