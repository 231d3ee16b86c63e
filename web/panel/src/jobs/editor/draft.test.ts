import { create } from "@bufbuild/protobuf";
import { DurationSchema } from "@bufbuild/protobuf/wkt";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { expect, test } from "vitest";
import { durationText, parseDuration } from "../../schedule/duration";
import { draftOfJob, jobOfDraft, maskOf, newJob, rebase } from "./draft";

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
  const { retry } = jobOfDraft({ ...base, retry: { delays: " ", nonRetryableCodes: ["JAMMED"] } });

  expect(retry).toMatchObject({ delays: [], nonRetryableCodes: [] });
});

test("a merge never reads one person's expression as another's kind of schedule", () => {
  const mine = { ...base, scheduleExpr: "0 7 * * *" };
  const theirs = { ...base, name: "theirs", scheduleType: ScheduleType.INTERVAL, scheduleExpr: "1h" };

  expect(rebase(base, mine, theirs)).toEqual({ ...mine, name: "theirs" });
});
