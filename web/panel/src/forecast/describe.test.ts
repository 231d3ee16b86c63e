import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { ForecastOutcome, ForecastRunSchema } from "@dakik/client/automation/v1/forecast";
import { WaitReason } from "@dakik/client/automation/v1/run";
import { init } from "i18next";
import { expect, test } from "vitest";
import { explain } from "./describe";
import { en } from "./en";

test.each([
  [40_058, /^Waits 40 secs? for another watering of its device/],
  [59_700, /^Waits 1 min for/],
])("a wait of %i ms is rounded to seconds", async (wait, words) => {
  await init({ lng: "en", resources: { en: { forecast: en } } });

  const run = create(ForecastRunSchema, {
    outcome: ForecastOutcome.DELAYED,
    waitReason: WaitReason.ACTIVITY,
    scheduledAt: timestampFromMs(0),
    startsAt: timestampFromMs(wait),
  });

  expect(explain(run)).toMatch(words);
});
