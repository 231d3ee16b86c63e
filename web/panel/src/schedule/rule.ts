import { clockTime } from "./daily";

/** The commonest recurrence rule: one time of day, every few days. */
export interface EveryFewDays {
  interval: number | "";
  time: string;
}

/** The parts of an RFC 5545 rule, by name. */
export function partsOf(rule: string): Record<string, string | undefined> {
  const parts = rule
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, "")
    .split(";")
    .filter(Boolean);

  return Object.fromEntries(parts.map((part) => part.split("=")));
}

export function parseEveryFewDays(rule: string): EveryFewDays | undefined {
  const { FREQ, INTERVAL = "1", BYHOUR = "", BYMINUTE = "", ...others } = partsOf(rule);
  const plain = [INTERVAL, BYHOUR, BYMINUTE].every((part) => /^\d+$/.test(part));

  return FREQ === "DAILY" && plain && Object.keys(others).length === 0
    ? { interval: Number(INTERVAL), time: clockTime(BYHOUR, BYMINUTE) }
    : undefined;
}

/** Empty while the interval or the time is. */
export function everyFewDaysRule({ interval, time }: EveryFewDays): string {
  const [hour, minute] = time.split(":").map(Number);

  return interval && time ? `FREQ=DAILY;INTERVAL=${interval};BYHOUR=${hour};BYMINUTE=${minute}` : "";
}
