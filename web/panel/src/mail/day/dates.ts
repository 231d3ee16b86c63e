import { locale } from "../../shared/format";

/** Dates in a row, as in `2027-04-23`, with both ends included. */
export interface DateRange {
  first: string;
  last: string;
}

export function isDate(text: string): boolean {
  // Date would take 31 February for a day in March.
  return new Date(text).toJSON()?.slice(0, 10) === text;
}

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * 86_400_000).toJSON().slice(0, 10);
}

export function datesIn({ first, last }: DateRange): string[] {
  const length = (Date.parse(last) - Date.parse(first)) / 86_400_000 + 1;

  return Array.from({ length }, (_, days) => addDays(first, days));
}

/** The fewest ranges that hold these dates and no other, oldest first. */
export function rangesOf(dates: string[]): DateRange[] {
  const ranges: DateRange[] = [];

  for (const date of [...new Set(dates)].sort()) {
    const open = ranges.at(-1);

    if (open && addDays(open.last, 1) === date) {
      open.last = date;
    } else {
      ranges.push({ first: date, last: date });
    }
  }

  return ranges;
}

/** As in "Saturday 2 January", for a day so near that its year goes without saying. */
export function formatNearDay(date: string): string {
  return new Date(date).toLocaleDateString(locale(), {
    weekday: "long",
    day: "numeric",
    month: "long",
    timeZone: "UTC",
  });
}

export function formatRange({ first, last }: DateRange): string {
  const format = new Intl.DateTimeFormat(locale(), { dateStyle: "long", timeZone: "UTC" });

  return format.formatRange(new Date(first), new Date(last));
}
