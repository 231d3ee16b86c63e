import { create } from "@bufbuild/protobuf";
import { DurationSchema, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { expect, test } from "vitest";
import { durationText, parseDuration } from "../../schedule/duration";
import { browserZone } from "../../shared/timeZone";
import { draftOfJob, jobOfDraft, maskOf, newJob, rebase } from "./draft";
import { zoneOf } from "./zone";

const base = draftOfJob(newJob("pump"), []);

test("a duration comes back from its text to the nanosecond", () => {
  for (const seconds of [0n, 1n, 10n, 60n, 3601n, 86_400n, 31_622_400n]) {
    for (const nanos of [0, 1, 100_000_000, 999_999_999]) {
      const duration = create(DurationSchema, { seconds, nanos });

      expect(parseDuration(durationText(duration))).toEqual(duration);
    }
  }
});

test.each(["", "5", "1m1h", "1.5h", "-1s", "1 m", "500ms"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test("the mask names only what differs", () => {
  expect(maskOf(base, structuredClone(base))).toEqual([]);
  expect(maskOf(base, { ...base, priority: 0, maxLateness: "0" })).toEqual(["priority", "max_lateness"]);
});

test("no delays means no retries, whatever codes were listed", () => {
  const { retry } = jobOfDraft(
    { ...base, retry: { delays: " ", nonRetryableCodes: ["JAMMED"] } },
    zoneOf("", undefined, newJob("pump")),
  );

  expect(retry).toMatchObject({ delays: [], nonRetryableCodes: [] });
});

test("a merge never reads one person's expression as another's kind of schedule", () => {
  const mine = { ...base, scheduleExpr: "0 7 * * *" };
  const theirs = { ...base, name: "theirs", scheduleType: ScheduleType.INTERVAL, scheduleExpr: "1h" };

  expect(rebase(base, mine, theirs)).toEqual({ ...mine, name: "theirs" });
});

test.each([
  ["a typed zone is saved", "Asia/Tokyo", "Europe/Madrid", false, "Asia/Tokyo"],
  ["a device's zone is followed", "", "Europe/Madrid", false, ""],
  ["a device without a zone does not mean UTC", "", "", false, browserZone],
  ["a job that follows such a device is not moved", "", "", true, ""],
])("%s", (_, typed, timezone, timezoneFromDevice, saved) => {
  const zone = zoneOf(typed, { timezone }, { ...newJob("pump"), timezoneFromDevice });

  expect(jobOfDraft(base, zone).timezone).toBe(saved);
});

test("a rule keeps its first day in another zone, even one whose clocks skip that midnight", () => {
  const validFrom = timestampFromDate(new Date("2027-09-05T00:00:00+03:00"));
  const job = { ...newJob("pump"), scheduleType: ScheduleType.RRULE, timezone: "Europe/Istanbul", validFrom };
  const before = draftOfJob(job, []);
  const after = { ...before, timezone: "America/Santiago" };

  expect(maskOf(before, after)).toEqual(["timezone", "valid_from"]);
  expect(jobOfDraft(after, zoneOf(after.timezone, undefined, job)).validFrom).toEqual(
    timestampFromDate(new Date("2027-09-05T01:00:00-03:00")),
  );
});
