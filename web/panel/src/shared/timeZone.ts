export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A zone that this browser can show times in: the server's zone database may be newer. */
export function supportedZone(zone: string): string {
  try {
    return Intl.DateTimeFormat("en", { timeZone: zone }) && zone;
  } catch {
    return "UTC";
  }
}
