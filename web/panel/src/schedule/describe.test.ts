import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import i18next from "i18next";
import { beforeEach, expect, test } from "vitest";
import { describeSchedule } from "./describe";
import { en } from "./en";
import { everyFewDaysRule, parseEveryFewDays } from "./rule";
import { parseSun, sunExpression, sunMoments } from "./sun";
import { tr } from "./tr";

const { CRON, INTERVAL, ONCE, RRULE, SUN } = ScheduleType;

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
  [
    CRON,
    "0 6 * * FRI-MON",
    "Every Monday, Friday, Saturday and Sunday at 06:00",
    "Her Pazartesi, Cuma, Cumartesi ve Pazar saat 06:00",
  ],
  [CRON, "0 6 * * 6-1", "Every Monday, Saturday and Sunday at 06:00", "Her Pazartesi, Cumartesi ve Pazar saat 06:00"],
  [CRON, "0 6 * * mon-sun", "Every day at 06:00", "Her gün saat 06:00"],
  [CRON, "0 22-2 * * *", "Every hour, between 22:00 and 02:00", "Her saat, 22:00 ile 02:00 arasında"],
  [CRON, "0 23-1 * * FRI", "At 00:00, 01:00 and 23:00, only on Friday", "Saat 00:00, 01:00 ve 23:00, sadece Cuma günü"],
  [SUN, "sunrise-30m", "Every day, 30 mins before sunrise", "Her gün, gün doğumundan 30 dk. önce"],
  [SUN, "sunset * * MON,THU", "Every Monday and Thursday, at sunset", "Her Pazartesi ve Perşembe, gün batımında"],
  [
    SUN,
    "Sunset+1h * DEC-JAN 1-5",
    "Monday to Friday, 1 hr after sunset, in January and December",
    "Hafta içi her gün, gün batımından 1 sa. sonra (yalnızca Ocak ve Aralık)",
  ],
  [RRULE, "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0", "Every 3 days at 05:00", "3 günde bir saat 05:00"],
  [RRULE, "RRULE:freq=daily;byhour=18,5", "Every day at 05:00 and 18:00", "Her gün saat 05:00 ve 18:00"],
  [
    RRULE,
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,FR;BYHOUR=21;BYMINUTE=30",
    "Every 2 weeks, on Tuesday and Friday at 21:30",
    "2 haftada bir, Salı ve Cuma saat 21:30",
  ],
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
  "*/15 22-2 * * FRI",
])("%s has no description", (scheduleExpr) => {
  expect(describeSchedule({ scheduleType: CRON, scheduleExpr })).toBeUndefined();
});

test.each([
  [SUN, "sunrise 1,15 * *"],
  [SUN, "sunrise * * FRI#2"],
  [RRULE, "FREQ=DAILY;COUNT=3;BYHOUR=5"],
  [RRULE, "FREQ=DAILY;INTERVAL=2;BYDAY=MO"],
  [RRULE, "FREQ=MONTHLY;BYDAY=MO"],
  [RRULE, "FREQ=WEEKLY"],
])("%s %s says more than words would", (scheduleType, scheduleExpr) => {
  expect(describeSchedule({ scheduleType, scheduleExpr })).toBeUndefined();
});

test("a rule takes the time that it does not give from its start, on the clock of its zone", () => {
  const rule = {
    scheduleType: RRULE,
    timezone: "Europe/Istanbul",
    validFrom: timestampFromDate(new Date("2037-01-27T05:20:00Z")),
  };

  expect(describeSchedule({ ...rule, scheduleExpr: "FREQ=DAILY;INTERVAL=2" })).toBe("Every 2 days at 08:20");
  expect(describeSchedule({ ...rule, scheduleExpr: "FREQ=DAILY;BYHOUR=5" })).toBe("Every day at 05:20");
});

test("the editor reads back the schedules that it writes", () => {
  for (const moment of sunMoments) {
    for (const days of [[0], [1, 4, 0], [1, 2, 3, 4, 5, 6, 0]]) {
      const sun = { moment, seconds: 5400, days };

      expect(parseSun(sunExpression(sun))).toEqual(sun);
    }
  }

  expect(parseEveryFewDays(everyFewDaysRule({ interval: 3, time: "05:07" }))).toEqual({ interval: 3, time: "05:07" });
});
