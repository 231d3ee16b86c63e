import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test as base } from "./fixtures/devices";
import { addWells, dayFromNow } from "./fixtures/wells";

// The day after tomorrow, so that nothing falls due while a test runs.
const day = dayFromNow(2);
const validFrom = timestampFromDate(new Date(`${day}T00:00+03:00`));

/** The north well has one place: its second pump waits and its third is lost. The south well's canal is closed. */
const test = base.extend<{ planSeason: () => Promise<void> }>({
  planSeason: ({ dakik, fakeDevices: { createJob } }, use) =>
    use(async () => {
      const daily = { scheduleExpr: "0 5 * * *", validFrom };

      await addWells(dakik);
      await dakik.automation.createLimit({ limit: { name: "Wells", groupBy: "well", maxActive: 1 } });
      await dakik.automation.createLimit({ limit: { name: "Zones", perDevice: true, maxActive: 1 } });
      await createJob({ ...daily, deviceId: "pump-1", name: "Peaches" });
      await createJob({ ...daily, deviceId: "pump-2", name: "Olives" });
      await createJob({
        ...daily,
        deviceId: "pump-3",
        name: "Figs",
        scheduleExpr: "5 5 * * *",
        maxLateness: { seconds: 900n },
      });
      await createJob({ ...daily, deviceId: "pump-4", name: "Cotton" });
      await dakik.automation.createHold({ hold: { deviceIds: ["pump-4"], reason: "Canal closed" } });

      for (const valve of [1, 2, 3]) {
        const commandPayload = { valve, duration_sec: 2700 };

        await createJob({
          validFrom,
          scheduleExpr: "0 23 * * *",
          deviceId: "garden-1",
          commandType: "VALVE_OPEN",
          commandPayload,
        });
      }
    }),
});

test("each well's timeline says what starts when, and why", async ({ open, planSeason }) => {
  await planSeason();

  const page = await open(Role.VIEWER, `/forecast?from=${day}&days=3`);
  const runsOf = (name: string) => page.getByRole("region", { name }).getByRole("button");

  await expect(runsOf("well: north")).toHaveCount(3);
  await expect(runsOf("well: north").nth(0)).toHaveAccessibleName("pump-1, Peaches, 05:00–05:30, On time");
  await expect(runsOf("well: north").nth(1)).toHaveAccessibleName(
    /Olives, 05:30–06:00, Delayed, Waits 30 mins.* “Wells”/,
  );
  await expect(runsOf("well: north").nth(2)).toHaveAccessibleName(
    /Figs, 05:05, Lost, Waits 15 mins.* too late to send/,
  );
  await expect(runsOf("well: south")).toHaveAccessibleName(/Cotton, 05:00, Held, Hold 1 stops it/);
  await expect(page.getByRole("region", { name: "Without the label well" })).toContainText(/valve 1.*valve 2.*valve 3/);
  await expect(page.getByRole("status").filter({ hasText: "The plan does not fit" })).toContainText(
    "3 runs will never start",
  );
  await expect(page.getByRole("tab")).toHaveText(Array(3).fill(/7 due1 does not fit/));
  await expect(page.getByRole("main")).toContainText("All times are in Europe/Istanbul");
  await checkLayout(page, "forecast");

  await page.getByRole("tab").nth(1).click();
  await expect(page).toHaveURL(new RegExp(`day=${dayFromNow(3)}`));

  // The last zone starts after midnight, and stays with the evening when it fell due.
  await expect(runsOf("Without the label well")).toHaveCount(3);
  await expect(runsOf("Without the label well").last()).toHaveAccessibleName(/, \w+,? \d+ \w+, 00:30–01:15, Delayed/);

  await page.getByText("Table", { exact: true }).click();
  await expect(page.getByRole("row")).toHaveCount(8);
  await expect(page.getByRole("row", { name: "Olives" })).toContainText(/05:00.*05:30.*06:00.*Delayed/);
  await checkLayout(page, "forecast-table");

  await page.goto(`/forecast?from=${day}&outcome=lost&days=nonsense&day=2027-02-31`);
  await expect(page.getByRole("tab")).toHaveCount(7);
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveAccessibleName(/Figs/);
  await page.getByRole("link", { name: "Only this group" }).click();
  await expect(page).toHaveURL(/label=well%3Dnorth/);
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveCount(3);

  // A forecast from now opens on the first day that has anything.
  await open(Role.VIEWER, "/forecast", { well: "south" });
  await expect(page.getByRole("tab").nth(2)).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveAccessibleName(/Cotton/);
});

test("the keyboard moves through a timeline, which changes only when asked to", async ({
  open,
  dakik,
  planSeason,
  page,
}) => {
  const run = (name: string) => page.getByRole("button", { name });

  await planSeason();
  await page.clock.install();
  await open(Role.OPERATOR, `/forecast?from=${day}`);
  await run("Peaches").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Olives" })).toContainText("for the limit “Wells”");
  await checkLayout(page, "forecast-run");
  await page.keyboard.press("Escape");
  await expect(run("Olives")).toBeFocused();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(run("Cotton")).toBeFocused();

  const calls: string[] = [];

  page.on("request", (request) => calls.push(request.url()));
  await page.clock.runFor(10_000);
  await dakik.automation.deleteLimit({ name: "Wells" });
  expect(calls.filter((url) => url.includes("/Forecast"))).toEqual([]);

  await page.getByRole("button", { name: "Work it out again" }).click();
  await expect(run("Figs")).toHaveAccessibleName(/On time/);
  await expect(page.getByText("The plan does not fit")).toBeHidden();
});

test("runs with no time to spare or with closed valves do not fit, though none is lost", async ({
  open,
  dakik,
  fakeDevices: { createJob },
}) => {
  const daily = { scheduleExpr: "0 5 * * *", validFrom };

  await addWells(dakik);
  await dakik.automation.createLimit({ limit: { name: "Wells", groupBy: "well", maxActive: 1 } });
  await createJob({ ...daily, deviceId: "pump-1", name: "Peaches" });

  const olives = await createJob({ ...daily, deviceId: "pump-2", name: "Olives", maxLateness: { seconds: 1830n } });

  await createJob({ ...daily, deviceId: "garden-1", name: "Garden" });
  await createJob({
    ...daily,
    deviceId: "garden-1",
    commandType: "VALVE_OPEN",
    commandPayload: { valve: 1, duration_sec: 600 },
  });

  const page = await open(Role.VIEWER, `/forecast?from=${day}&days=3`);
  const warning = page.getByRole("status").filter({ hasText: "The plan does not fit" });

  await expect(warning).toContainText("6 runs will start with no time to spare, or pump against closed valves.");
  await expect(warning).toContainText("Keep a valve open");
  await expect(warning).not.toContainText("never start");
  await expect(page.getByRole("tab")).toHaveText(Array(3).fill(/4 due2 do not fit/));
  await expect(page.getByRole("region", { name: "well: north" })).toContainText(/pump-1.*Peaches.*pump-2.*Olives/);
  await expect(page.getByRole("button", { name: "Olives" })).toHaveAccessibleName(/one slow answer loses it/);
  await checkLayout(page, "forecast-warnings");

  await page.getByRole("button", { name: "garden-1, Garden" }).click();
  await expect(page.getByRole("dialog")).toContainText(/Valves closed.*20 mins with all its valves closed/);
  await page.keyboard.press("Escape");
  await page.getByText("Table", { exact: true }).click();
  await expect(page.getByRole("row", { name: "Olives" })).toContainText("No time to spare");

  await page.goto(`/jobs/${olives.id}`);
  await expect(page.getByText("No time to spare").first()).toBeVisible();
  await checkLayout(page, "job-no-time-to-spare");
  await page.goto("/devices/garden-1");
  await expect(page.getByText("Valves will be closed").first()).toBeVisible();
});

test("more than 10,000 runs are paged, and the days that were cut off say so", async ({ open, fakeDevices }) => {
  for (let number = 1; number <= 20; number++) {
    const commandPayload = { duration_sec: 300 };

    await fakeDevices.createJob({
      deviceId: `pump-${number}`,
      scheduleExpr: "*/10 * * * *",
      validFrom,
      commandPayload,
    });
  }

  const page = await open(Role.VIEWER, `/forecast?from=${day}`);
  const runs = page.getByRole("region", { name: "All devices" }).getByRole("button");

  await expect(page.getByRole("region", { name: "In the whole period" })).toContainText("On time20,160");
  await expect(page.getByRole("alert")).toContainText("only the first 10,000 are shown");
  await expect(runs).toHaveCount(6 * 144);
  await checkLayout(page, "forecast-many");
  await page.getByRole("button", { name: "Next" }).click();
  await expect(runs.first()).toHaveAccessibleName(/^pump-7,/);

  await page.getByRole("tab", { name: "Not loaded" }).last().click();
  await page.getByRole("button", { name: "Begin on this day" }).click();
  await expect(page).toHaveURL(new RegExp(`from=${dayFromNow(8)}`));
  await expect(runs).toHaveCount(6 * 144);
});
