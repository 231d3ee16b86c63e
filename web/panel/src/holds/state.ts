import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { Hold } from "@dakik/client/automation/v1/hold";

export function stateOf({
  active,
  upcoming,
  startsAt,
  releasedAt,
}: Hold): "active" | "upcoming" | "calledOff" | "released" | "ranOut" {
  if (active || upcoming) {
    return active ? "active" : "upcoming";
  }

  if (!releasedAt) {
    return "ranOut";
  }

  return startsAt && timestampMs(releasedAt) < timestampMs(startsAt) ? "calledOff" : "released";
}

/** Whether the hold is, or has been, in force. */
export function hasStarted(hold: Hold): boolean {
  return !["upcoming", "calledOff"].includes(stateOf(hold));
}

/** When a hold starts and ends. One that was called off keeps the times that it was to have. */
export function periodOf(hold: Hold): { start?: Timestamp; end?: Timestamp } {
  return { start: hold.startsAt ?? hold.createdAt, end: (hasStarted(hold) && hold.releasedAt) || hold.until };
}
