import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import dayjs from "dayjs";

// A day here is a date such as `2027-04-23`, in the browser's zone.

export function dayOf(instant: number): string {
  return dayjs(instant).format("YYYY-MM-DD");
}

/** When a day begins, or one that is some days `later`. Daylight saving makes some longer than others. */
export function startOf(day: string, later = 0): number {
  return dayjs(day).add(later, "day").startOf("day").valueOf();
}

/** The text, if it is a day. A URL may say anything, and a date input passes through the year 2 as 2027 is typed. */
export function asDay(text: string | undefined): string | undefined {
  return text && /^2\d{3}-/.test(text) && dayOf(startOf(text)) === text ? text : undefined;
}

/** The instants between which these days lie, both included. An end without a day is left open. */
export function periodOf(first: string | undefined, last: string | undefined): { from?: Timestamp; until?: Timestamp } {
  return {
    from: first ? timestampFromMs(startOf(first)) : undefined,
    until: last ? timestampFromMs(startOf(last, 1)) : undefined,
  };
}
