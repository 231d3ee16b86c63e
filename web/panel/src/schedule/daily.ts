import { locale } from "../shared/format";

/** The commonest cron schedule: one time of day, on some days of the week. */
export interface Daily {
  time: string;
  /** Sunday is 0. */
  days: number[];
}

export const week = [1, 2, 3, 4, 5, 6, 0];

export function parseDaily(expression: string): Daily | undefined {
  const [, minute = "", hour = "", days] =
    /^(\d\d?) (\d\d?) \* \* (\*|[0-7](?:-[0-7])?(?:,[0-7](?:-[0-7])?)*)$/.exec(expression) ?? [];

  if (!days || Number(minute) > 59 || Number(hour) > 23) {
    return undefined;
  }

  const ranges = (days === "*" ? "0-6" : days).split(",").map((range) => range.split("-").map(Number));
  const listed = (day: number): boolean => ranges.some(([low = 0, high = low]) => low <= day && day <= high);

  return {
    time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`,
    days: week.filter((day) => listed(day) || listed(day + 7)),
  };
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
