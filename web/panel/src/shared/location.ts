interface Location {
  latitude: number;
  longitude: number;
}

const withPoints = /^(-?\d+(?:\.\d+)?(?:e-\d+)?)(?:\s*[,;]\s*|\s+)(-?\d+(?:\.\d+)?(?:e-\d+)?)$/;
const withCommas = /^(-?\d+(?:,\d+)?)(?:\s*;\s*|,?\s+)(-?\d+(?:,\d+)?)$/;

/** Reads `37.87, 32.49` or, with decimal commas, `37,87 32,49`. `37,87` is one number, and so no place. */
export function parseLocation(text: string): Location | undefined {
  const trimmed = text.trim();
  const match = /^-?\d+,\d+$/.test(trimmed) ? null : (withPoints.exec(trimmed) ?? withCommas.exec(trimmed));
  const [latitude, longitude] = match?.slice(1).map((degrees) => Number(degrees.replace(",", "."))) ?? [];

  return latitude === undefined || longitude === undefined ? undefined : { latitude, longitude };
}

export function locationText(location: Location | undefined): string {
  return location ? `${location.latitude}, ${location.longitude}` : "";
}
