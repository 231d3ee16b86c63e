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

/** The day that a zone's calendar shows at an instant, as in `2027-04-03`. */
export function dayOf(instant: Date, zone: string): string {
  return wallTimeOf(instant, supportedZone(zone)).slice(0, 10);
}

/** The first instant of a day in a zone. */
export function startOfDay(day: string, zone: string): Date {
  const midnight = instantOf(`${day} 00:00:00`, supportedZone(zone));

  // Where daylight saving skips midnight, the day begins when the clocks change.
  return dayOf(midnight, zone) === day ? midnight : instantOf(`${day} 01:00:00`, supportedZone(zone));
}
