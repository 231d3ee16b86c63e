import { ScheduleType } from "@dakik/client/automation/v1/job";
import i18next from "i18next";
import { beforeEach, expect, test } from "vitest";
import { describeSchedule } from "./describe";
import { en } from "./en";
import { tr } from "./tr";

const { CRON, INTERVAL, ONCE } = ScheduleType;

beforeEach(async () => {
  const resources = { en: { schedule: en }, tr: { schedule: tr } };

  await i18next.init({ lng: "en", resources, interpolation: { escapeValue: false } });
});

test.each([
  [CRON, "@daily", "Every day at 00:00", "Her gün saat 00:00"],
  [CRON, "5 6 ? * 0-7", "Every day at 06:05", "Her gün saat 06:05"],
  [CRON, "0 6 * * 1-5", "Monday to Friday at 06:00", "Hafta içi her gün saat 06:00"],
  [CRON, "0 6 * * 7,1", "Every Monday and Sunday at 06:00", "Her Pazartesi ve Pazar saat 06:00"],
  [CRON, "30 0 6 * * ?", "At 06:00:30", "Saat 06:00:30"],
  [CRON, "*/15 * * * *", "Every 15 minutes", "Her 15 dakikada bir"],
  [CRON, "0 6 * * fril", "At 06:00, on the last Friday of the month", "Saat 06:00, ayın son Cuma günü"],
  [INTERVAL, "90s", "Every 1 min 30 secs", "1 dk. 30 sn. arayla"],
  [INTERVAL, "p1w1dt2h", "Every 8 days 2 hrs", "8 gün 2 sa. arayla"],
  [ONCE, "2027-03-12 21:00", "Once, on 12 March 2027 at 21:00", "Bir kez, 12 Mart 2027 saat 21:00"],
  [
    ONCE,
    "2027-03-12T21:15:00+03:00",
    "Once, on 12 March 2027 at 21:15 UTC+03:00",
    "Bir kez, 12 Mart 2027 saat 21:15 UTC+03:00",
  ],
])("%s %s is described in both languages", async (scheduleType, scheduleExpr, english, turkish) => {
  expect(describeSchedule({ scheduleType, scheduleExpr })).toBe(english);
  await i18next.changeLanguage("tr");
  expect(describeSchedule({ scheduleType, scheduleExpr })).toBe(turkish);
});

test.each([
  "0 6 13 * FRI",
  "0 6 */2 * MON",
  "0 6 */2 * *",
  "*/45 * * * *",
  "0 */5 * * *",
  "10/20 * * * *",
  "* 6,18 * * *",
  "*/5 */2 * * *",
  "*/10 0 6 * * *",
  "0 6 31W * *",
  "0 6,7 * * 0-7",
])("%s has no description", (scheduleExpr) => {
  expect(describeSchedule({ scheduleType: CRON, scheduleExpr })).toBeUndefined();
});
