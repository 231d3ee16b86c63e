import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import type { ForecastRun, ForecastSummary } from "@dakik/client/automation/v1/forecast";
import { dayOf, startOf } from "../shared/days";
import { isMisfit, type Outcome, outcomeOf } from "./describe";

/** A stretch of time, in milliseconds. */
export interface Span {
  from: number;
  until: number;
}

/** A run, from when it falls due until it is over. */
export interface Bar extends Span {
  /** Its place in the forecast. */
  id: number;
  run: ForecastRun;
  outcome: Outcome;
  /** When it is sent, if it ever is. */
  starts: number | undefined;
}

export interface Day extends Span {
  date: string;
  /** What falls due on the day, after any earlier runs that reach into it. */
  bars: Bar[];
  dueCount: number;
  misfitCount: number;
}

/** One thing that can be on: a device's pump, or one of its valves. */
export interface Row {
  key: string;
  group: string;
  deviceId: string;
  /** The command, with only the argument that tells it from the device's others. */
  command: Pick<ForecastRun, "commandType" | "commandPayload">;
  bars: Bar[];
}

export function barsOf(runs: ForecastRun[]): Bar[] {
  return runs.map((run, id) => {
    const from = run.scheduledAt ? timestampMs(run.scheduledAt) : 0;
    const outcome = outcomeOf(run);
    const withoutEnd = outcome === "held" || outcome === "lost" ? from : Number.POSITIVE_INFINITY;

    return {
      id,
      run,
      outcome,
      from,
      starts: run.startsAt && timestampMs(run.startsAt),
      until: run.endsAt ? timestampMs(run.endsAt) : withoutEnd,
    };
  });
}

/** The days of the period. A run that is already waiting counts as due on the first. */
export function daysOf(bars: Bar[], period: Pick<ForecastSummary, "from" | "until">): Day[] {
  if (!period.from || !period.until) {
    return [];
  }

  const first = dayOf(timestampMs(period.from));
  const days: Day[] = [];

  for (let index = 0; startOf(first, index) < timestampMs(period.until); index++) {
    const [from, until] = [startOf(first, index), startOf(first, index + 1)];
    const due = bars.filter((bar) => bar.from < until && (bar.from >= from || index === 0));
    const shown = index === 0 ? due : [...carriedOver(bars, due, from), ...due];
    const misfitCount = due.filter(({ run }) => isMisfit(run)).length;

    days.push({ date: dayOf(from), from, until, bars: shown, dueCount: due.length, misfitCount });
  }

  return days;
}

/** How far past midnight a day's timeline goes on, so that a night's waterings are seen together. */
const overrun = 12 * 3_600_000;

/** The earlier runs that outlast their own day's timeline, or that their group's first run of this day meets. */
function carriedOver(bars: Bar[], due: Bar[], midnight: number): Bar[] {
  const firstDue = new Map<string, number>();

  for (const { run, from } of due) {
    firstDue.set(run.group, Math.min(from, firstDue.get(run.group) ?? from));
  }

  return bars.filter(
    ({ run, from, until }) =>
      from < midnight && (until > midnight + overrun || until > (firstDue.get(run.group) ?? until)),
  );
}

const natural = new Intl.Collator(undefined, { numeric: true });

/** By group and then by device, with valve 2 before valve 10. The devices that have no group come last. */
export function rowsOf(bars: Bar[], types: Pick<CommandType, "name" | "matchField">[]): Row[] {
  const rows = new Map<string, Row>();

  for (const bar of bars) {
    const { group, deviceId, commandType, commandPayload } = bar.run;
    const field = types.find(({ name }) => name === commandType)?.matchField ?? "";
    const value = commandPayload?.[field];
    const key = `${deviceId} ${commandType} ${JSON.stringify(value)}`;
    const command = { commandType, commandPayload: value === undefined ? {} : { [field]: value } };
    const row = rows.get(key) ?? { key, group, deviceId, command, bars: [] };

    row.bars.push(bar);
    rows.set(key, row);
  }

  return [...rows.values()].sort(
    (one, other) =>
      Number(!one.group) - Number(!other.group) ||
      natural.compare(one.group, other.group) ||
      natural.compare(one.key, other.key),
  );
}

const pageRows = 100;
const pageBars = 1000;

/** Pages of timelines that are quick to draw. A group is split only if it is too large for a page of its own. */
export function pagesOf(rows: Row[]): Row[][][] {
  const fits = (some: Row[]): boolean =>
    some.length <= pageRows && some.reduce((sum, row) => sum + row.bars.length, 0) <= pageBars;

  const timelines = gather(rows, (some, row) => some[0]?.group === row.group && fits([...some, row]));

  return gather(
    timelines,
    (page, timeline) => page.at(-1)?.[0]?.group !== timeline[0]?.group && fits([...page.flat(), ...timeline]),
  );
}

/** Puts each item with those before it, for as long as it `joins` them. */
function gather<Item>(items: Item[], joins: (some: Item[], item: Item) => boolean): Item[][] {
  const lists: Item[][] = [];

  for (const item of items) {
    const last = lists.at(-1);

    if (last && joins(last, item)) {
      last.push(item);
    } else {
      lists.push([item]);
    }
  }

  return lists;
}

const stepsInMinutes = [5, 15, 30, 60, 120, 180, 240, 360, 480];
const mostSteps = 6;

/** The hours in which the bars lie, widened to round times, so that a short watering can be seen. */
export function axisOf(bars: Span[], day: Span): Span & { ticks: number[] } {
  const first = Math.max(
    day.from,
    bars.reduce((least, bar) => Math.min(least, bar.from), day.until),
  );
  const last = Math.min(
    day.until + overrun,
    bars.reduce((most, bar) => Math.max(most, bar.until, bar.from + 1), day.from),
  );

  const stepsOf = (step: number): [number, number] => [
    Math.floor((first - day.from) / step),
    Math.ceil((last - day.from) / step),
  ];

  const steps = stepsInMinutes.map((minutes) => minutes * 60_000);
  const step = steps.find((step) => stepsOf(step)[1] - stepsOf(step)[0] <= mostSteps) ?? Math.max(...steps);
  const [low, high] = stepsOf(step);

  return {
    from: day.from + low * step,
    until: day.from + high * step,
    ticks: Array.from({ length: high - low }, (_, index) => day.from + (low + index) * step),
  };
}

/** Where an arrow key leads: along the row, or to what is nearest in time in the next one. */
export function neighbourOf(rows: Row[], bar: Bar, key: string): Bar | undefined {
  const index = rows.findIndex((row) => row.bars.includes(bar));
  const own = rows[index]?.bars ?? [];
  const distance = (other: Bar): number => Math.abs(other.from - bar.from);
  const nearestIn = (row: Row | undefined): Bar | undefined =>
    row?.bars.reduce((best, other) => (distance(other) < distance(best) ? other : best));

  switch (key) {
    case "ArrowLeft":
      return own[own.indexOf(bar) - 1] ?? bar;
    case "ArrowRight":
      return own[own.indexOf(bar) + 1] ?? bar;
    case "ArrowUp":
      return nearestIn(rows[index - 1]) ?? bar;
    case "ArrowDown":
      return nearestIn(rows[index + 1]) ?? bar;
    default:
      return undefined;
  }
}
