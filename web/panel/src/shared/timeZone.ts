export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A zone that this browser can show times in: the server's zone database may be newer. */
export function supportedZone(zone: string): string {
  try {
    return Intl.DateTimeFormat("en", { timeZone: zone }) && zone;
  } catch {
    return "UTC";
  }
}

/** What a zone's clock shows at an instant, as in `2027-04-03 05:30:00`. */
export function wallTimeOf(instant: Date, timeZone: string): string {
  // Swedish writes dates and times as ISO 8601 does.
  return instant.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
}

/** When a zone's clock shows a time. One that daylight saving skips or repeats is read with one of the two offsets. */
export function instantOf(wall: string, timeZone: string): Date {
  const asUtc = (text: string): number => Date.parse(`${text.replace(" ", "T")}Z`);
  const offsetAt = (time: number): number => asUtc(wallTimeOf(new Date(time), timeZone)) - time;
  const time = asUtc(wall);

  // The first offset is that of some hours earlier or later, and the clocks may change in between.
  return new Date(time - offsetAt(time - offsetAt(time)));
}
