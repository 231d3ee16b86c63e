import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { ForecastOutcome, type ForecastRun, ForecastRunSchema } from "@dakik/client/automation/v1/forecast";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { axisOf, barsOf, daysOf, pagesOf, rowsOf } from "./layout";

const hour = 3_600_000;
const types = [{ name: "VALVE_OPEN", matchField: "valve" }];

// Its clocks go forward on 28 March 2027, and back on 31 October.
beforeEach(() => void vi.stubEnv("TZ", "Europe/Berlin"));
afterEach(() => void vi.unstubAllEnvs());

function at(wall: string): Timestamp {
  return timestampFromDate(new Date(`2027-${wall}`));
}

function run(
  due: string,
  ends: string | undefined,
  more: MessageInitShape<typeof ForecastRunSchema> = {},
): ForecastRun {
  const times = { scheduledAt: at(due), startsAt: at(due), endsAt: ends ? at(ends) : undefined };

  return Object.assign(create(ForecastRunSchema, { ...times, outcome: ForecastOutcome.ON_TIME }), more);
}

test("a run is on the day when it is due, and on a later one if it is in the way there or lasts long", () => {
  const runs = [
    run("03-26T23:00", "03-27T13:00"),
    run("03-27T22:00", "03-28T06:00"),
    run("03-27T23:00", "03-28T06:00", { group: "another" }),
    run("03-28T00:00", undefined, { outcome: ForecastOutcome.LOST, startsAt: undefined }),
    run("03-28T12:00", undefined),
  ];

  const days = daysOf(barsOf(runs), { from: at("03-27T12:00"), until: at("03-30T00:00") });

  expect(
    days.map((day) => [
      day.date,
      (day.until - day.from) / hour,
      day.bars.map(({ id }) => id),
      day.dueCount,
      day.misfitCount,
    ]),
  ).toEqual([
    ["2027-03-27", 24, [0, 1, 2], 3, 0],
    ["2027-03-28", 23, [1, 3, 4], 2, 1],
    ["2027-03-29", 24, [4], 0, 0],
  ]);
});

test("each valve has a row, in the order that people count in", () => {
  const valve = (group: string, valve: number): ForecastRun =>
    run("06-01T05:00", "06-01T06:00", {
      group,
      deviceId: `c${group}`,
      commandType: "VALVE_OPEN",
      commandPayload: { valve, duration_sec: 60 },
    });

  const rows = rowsOf(barsOf([valve("", 1), valve("10", 1), valve("9", 10), valve("9", 2), valve("9", 2)]), types);

  expect(rows.map(({ group, command, bars }) => [group, command.commandPayload, bars.length])).toEqual([
    ["9", { valve: 2 }, 2],
    ["9", { valve: 10 }, 1],
    ["10", { valve: 1 }, 1],
    ["", { valve: 1 }, 1],
  ]);
});

test("a page splits only a group that is too large for one", () => {
  const runs = Object.entries({ a: 60, b: 60, c: 30, d: 130, e: 10 }).flatMap(([group, length]) =>
    Array.from({ length }, (_, index) => run("06-01T05:00", "06-01T06:00", { group, deviceId: group + index })),
  );

  const pages = pagesOf(rowsOf(barsOf(runs), types));

  expect(pages.map((page) => page.map((rows) => `${rows[0]?.group}${rows.length}`).join(" "))).toEqual([
    "a60",
    "b60 c30",
    "d100",
    "d30 e10",
  ]);
});

test.each([
  { bar: [5.1, 7.6], hours: 24, axis: [5, 8], ticks: 6 },
  { bar: [5, 5], hours: 24, axis: [5, 5 + 5 / 60], ticks: 1 },
  { bar: [-2, 6], hours: 24, axis: [0, 6], ticks: 6 },
  { bar: [22, 29.5], hours: 24, axis: [22, 30], ticks: 4 },
  { bar: [0, Number.POSITIVE_INFINITY], hours: 25, axis: [0, 40], ticks: 5 },
])("the axis of $bar is $axis", ({ bar: [from = 0, until = 0], hours, axis, ticks }) => {
  const got = axisOf([{ from: from * hour, until: until * hour }], { from: 0, until: hours * hour });

  expect([got.from, got.until, got.ticks.length]).toEqual([...axis.map((time) => Math.round(time * hour)), ticks]);
});

test("a run that a hold ends early still fits", () => {
  const late = { outcome: ForecastOutcome.DELAYED, cutShort: true };
  const runs = [late, { ...late, holdId: 3n }].map((more) => run("06-01T05:00", "06-01T06:00", more));

  expect(barsOf(runs).map(({ outcome }) => outcome)).toEqual(["cutShort", "delayed"]);
});
