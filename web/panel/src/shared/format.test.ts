import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import i18next from "i18next";
import { expect, test } from "vitest";
import { formatDay, formatDuration, formatNumber, formatRelative } from "./format";

test("English", async () => {
  await i18next.init({ lng: "en" });

  expect(formatDuration(5_400_000)).toBe("1 hr 30 mins");
  expect(formatDuration(90_061_001, 2)).toBe("1 day 1 hr");
  expect(formatDuration(-250)).toBe("−250 ms");
  expect(formatDuration(0.2)).toBe("0 secs");
  expect(formatRelative(timestampFromMs(47 * 3_600_000), 0)).toBe("in 2 days");
  expect(formatRelative(timestampFromMs(119 * 60_000), 0)).toBe("in 2 hours");
  expect(formatRelative(timestampFromMs(0), 400)).toBe("now");
});

test("Turkish", async () => {
  await i18next.init({ lng: "tr" });

  expect(formatNumber(86_400.5)).toBe("86.400,5");
  expect(formatDay("2026-02-01")).toBe("1 Şubat 2026");
  expect(formatRelative(timestampFromMs(0), 180_000)).toBe("3 dakika önce");
});
