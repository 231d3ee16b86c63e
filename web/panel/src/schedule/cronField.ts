/** A field of a cron expression: its values, and the names of those from `min` on. */
interface Field {
  min: number;
  max: number;
  names?: string[];
}

export const weekdayCodes = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

export const cronFields = {
  minute: { min: 0, max: 59 },
  hour: { min: 0, max: 23 },
  date: { min: 1, max: 31 },
  month: { min: 1, max: 12, names: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ") },
  // Sunday is both 0 and 7.
  weekday: { min: 0, max: 7, names: weekdayCodes },
} satisfies Record<string, Field>;

/** The values of a list of values and ranges, in order. A range may wrap, as `22-2` does. Undefined for other syntax. */
export function valuesOf(text: string, { min, max, names = [] }: Field): number[] | undefined {
  const all = Array.from({ length: max - min + 1 }, (_, index) => min + index);
  const read = (name: string): number => (/^\d+$/.test(name) ? Number(name) : min + names.indexOf(name.toUpperCase()));

  if (text === "*" || text === "?") {
    return all;
  }

  const ranges = text.split(",").map((range) => range.split("-").map(read));

  if (ranges.some((range) => range.length > 2 || range.some((value) => value < min || value > max))) {
    return undefined;
  }

  return all.filter((value) =>
    ranges.some(([low = 0, high = low]) =>
      low <= high ? low <= value && value <= high : low <= value || value <= high,
    ),
  );
}
