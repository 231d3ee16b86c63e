import { cronFields, valuesOf, weekdayCodes } from "./cronField";
import { parseWeekdays, week } from "./daily";
import { parseDuration } from "./duration";

export const sunMoments = ["beforeSunrise", "afterSunrise", "beforeSunset", "afterSunset"] as const;

/** A schedule by the sun, on some days of the week. */
export interface Sun {
  moment: (typeof sunMoments)[number];
  seconds: number;
  /** Sunday is 0. */
  days: number[];
  /** January is 1. Undefined: all year. */
  months?: number[];
}

/** Undefined also for one that names days of the month. */
export function parseSun(expression: string): Sun | undefined {
  const [, event, sign, offset = "0", month = "*", weekdays = "*"] =
    /^sun(rise|set)(?:([+-])(\S+))?(?:\s+[*?]\s+(\S+)\s+(\S+))?$/.exec(expression.trim().toLowerCase()) ?? [];
  const duration = parseDuration(offset);
  const days = parseWeekdays(weekdays);
  const months = valuesOf(month, cronFields.month);

  if (!event || !duration || duration.nanos > 0 || !days || !months) {
    return undefined;
  }

  return {
    moment: `${sign === "+" ? "after" : "before"}${event === "rise" ? "Sunrise" : "Sunset"}`,
    seconds: Number(duration.seconds),
    days,
    months: months.length < 12 ? months : undefined,
  };
}

/** Empty while the days are. */
export function sunExpression({ moment, seconds, days, months }: Sun): string {
  const event = moment.endsWith("Sunrise") ? "sunrise" : "sunset";
  const sign = moment.startsWith("before") ? "-" : "+";
  const offset = seconds === 0 ? "" : sign + (seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`);
  const codes = week.filter((day) => days.includes(day)).map((day) => weekdayCodes[day]);
  const fields = ` * ${months?.join() ?? "*"} ${days.length === week.length ? "*" : codes.join()}`;

  return days.length === 0 ? "" : event + offset + (fields === " * * *" ? "" : fields);
}
