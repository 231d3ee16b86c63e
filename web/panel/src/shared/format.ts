import { type Duration, durationMs, type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import i18next from "i18next";

const clockUnits = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

const units = [...clockUnits, ["millisecond", 1]] as const;

/** The tag to give Intl. English is British, for the 24-hour clock that schedules are written in. */
export function locale(): string {
  return i18next.language === "tr" ? "tr-TR" : "en-GB";
}

export function formatNumber(value: number | bigint, options?: Intl.NumberFormatOptions): string {
  return new Intl.NumberFormat(locale(), options).format(value);
}

/** In the browser's zone, unless another is given. */
export function formatTime(time: Timestamp, options?: Intl.DateTimeFormatOptions): string {
  return timestampDate(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "medium", ...options });
}

/** A day of the calendar, given as `2026-01-05`. It is the same day in every zone. */
export function formatDay(day: string, dateStyle: Intl.DateTimeFormatOptions["dateStyle"] = "long"): string {
  return new Date(day).toLocaleDateString(locale(), { dateStyle, timeZone: "UTC" });
}

/** Exact to the millisecond, unless cut short to its `parts` largest units. A number is milliseconds. */
export function formatDuration(duration: Duration | number, parts: number = units.length): string {
  const milliseconds = Math.round(typeof duration === "number" ? duration : durationMs(duration));
  const texts: string[] = [];
  let rest = Math.abs(milliseconds);

  for (const [unit, size] of units) {
    if (rest >= size) {
      texts.push(formatNumber(Math.floor(rest / size), { style: "unit", unit }));
      rest %= size;
    }
  }

  if (texts.length === 0) {
    return formatNumber(0, { style: "unit", unit: "second" });
  }

  return (milliseconds < 0 ? "−" : "") + texts.slice(0, parts).join(" ");
}

/** As in "3 minutes ago" or "in 2 days". */
export function formatRelative(time: Timestamp, now: number): string {
  const ahead = timestampDate(time).getTime() - now;
  const [unit, size] = clockUnits.find(([, size]) => Math.abs(ahead) >= size) ?? ["second", 1000];

  // "Tomorrow" would be wrong for 47 hours from now, so only "now" is put in words.
  const numeric = unit === "second" ? "auto" : "always";

  return new Intl.RelativeTimeFormat(locale(), { numeric }).format(
    unit === "second" ? Math.trunc(ahead / size) : Math.round(ahead / size),
    unit,
  );
}
