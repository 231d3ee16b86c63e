import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { choose, save } from "./fixtures/editor";
import { chooseFile } from "./fixtures/files";

const seville = { id: "pump-1", timezone: "Europe/Madrid", location: { latitude: 37.39, longitude: -5.99 } };

/** A start of every day at 06:00 that is lost if it must wait for another. */
const impatient = { scheduleExpr: "0 6 * * *", maxLateness: { seconds: 60n } };

test("a job by the sun follows its device's place and zone, until it is given its own", async ({ open, dakik }) => {
  await dakik.device.createDevice({ device: seville });

  const page = await open(Role.OPERATOR, "/jobs/new?device=pump-1");
  const preview = page.getByRole("group", { name: "Preview" });
  const location = page.getByLabel("Location");
  const saved = async () => (await dakik.automation.listJobs({})).jobs[0];

  await choose(page, "Command", "Start the pump");
  await page.getByLabel("Duration in seconds").fill("900");
  await page.getByText("By the sun").click();
  await page.getByLabel("Minutes").fill("45");
  await choose(page, "Sunrise or sunset", "after sunset");
  await page.getByRole("group", { name: "Days" }).getByText("Sat").click();
  await page.getByRole("group", { name: "Days" }).getByText("Sun").click();
  await page.getByLabel("Only within a daily window").check();
  await page.getByLabel("Opens at").fill("18:00");
  await expect(preview).toContainText("Monday to Friday, 45 mins after sunset");
  await expect(preview.getByRole("listitem")).toHaveText(Array(5).fill(/^(Mon|Tue|Wed|Thu|Fri) .*, (18|19|2.):/));
  await expect(preview).toContainText("Europe/Madrid");
  await checkLayout(page, "job-sun");
  await save(page);

  await expect(page.getByText("only from 18:00 to 06:00")).toBeVisible();
  await expect(page.getByText("Europe/Madrid, as its device")).toBeVisible();
  await checkLayout(page, "job-sun-saved");
  expect((await saved())?.location).toBeUndefined();
  expect(await saved()).toMatchObject({
    scheduleType: ScheduleType.SUN,
    scheduleExpr: "sunset+45m * * MON,TUE,WED,THU,FRI",
    timezoneFromDevice: true,
    window: { start: "18:00", end: "06:00" },
  });

  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByLabel("Minutes")).toHaveValue("45");
  await location.fill("Konya");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(location).toHaveAccessibleDescription(/Give two numbers/);
  await location.fill("37,87 32,48");
  await page.getByLabel("Only within a daily window").uncheck();
  await save(page);

  expect((await saved())?.window).toBeUndefined();
  expect(await saved()).toMatchObject({ location: { latitude: 37.87, longitude: 32.48 }, timezoneFromDevice: true });
});

test("a job gets the browser's zone only if its device has none, however soon it is sent", async ({ open, dakik }) => {
  await dakik.device.createDevice({ device: seville });

  for (const id of ["pump-1", "unregistered"]) {
    const page = await open(Role.OPERATOR, "/jobs/new");
    const device = page.getByRole("textbox", { name: "Device" });

    await choose(page, "Command", "Stop the pump");
    await device.fill(id);
    await device.press("Enter");
    await page.getByRole("button", { name: "Save job" }).click();
    await expect(page).toHaveURL(/jobs\/\d+$/);
  }

  expect((await dakik.automation.listJobs({})).jobs).toMatchObject([
    { timezone: "Europe/Madrid", timezoneFromDevice: true },
    { timezone: "Europe/Istanbul", timezoneFromDevice: false },
  ]);
});

test("every few days counts from its first day in any zone, and may become a rule", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);
  const preview = page.getByRole("group", { name: "Preview" });
  const rule = "FREQ=WEEKLY;INTERVAL=2;WKST=MO;BYDAY=TU,FR;BYHOUR=21;BYMINUTE=30;BYSECOND=0;COUNT=40";

  await page.clock.setFixedTime("2090-03-15T12:00:00Z");
  await page.getByText("Every few days").click();
  await page.getByLabel("Every how many days").fill("4");
  await page.getByLabel("Time of day").fill("05:30");
  await page.getByLabel("First day").click();
  await page.getByRole("button", { name: "20 March 2090" }).click();
  await page.getByRole("combobox", { name: "Time zone" }).fill("America/Phoenix");
  await page.getByLabel("Name").click();
  await expect(preview).toContainText("Every 4 days at 05:30");
  await expect(preview).toContainText(/Mon 20 Mar 2090, 05:30:00.*Fri 24 Mar 2090, 05:30:00.*America\/Phoenix/);
  await checkLayout(page, "job-every-few-days");
  await save(page);

  expect((await dakik.automation.getJob({ id })).job).toMatchObject({
    scheduleType: ScheduleType.RRULE,
    scheduleExpr: "FREQ=DAILY;INTERVAL=4;BYHOUR=5;BYMINUTE=30",
    validFrom: timestampFromDate(new Date("2090-03-20T00:00:00-07:00")),
  });

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByText("Rule", { exact: true }).click();
  await expect(page.getByLabel("Recurrence rule")).toHaveValue(/INTERVAL=4/);
  await page.getByLabel("Recurrence rule").fill(rule);
  await expect(preview).toContainText(/Tue 21 Mar 2090, 21:30:00.*Fri 24 Mar.*Tue 4 Apr/);
  await checkLayout(page, "job-rule");
  await save(page);
  await expect(page.getByText(rule).first()).toBeVisible();
  await checkLayout(page, "job-rule-saved");
});

test("a range may wrap, and weekdays as Quartz numbers them are refused", async ({ open }) => {
  const page = await open(Role.OPERATOR, "/jobs/new");
  const preview = page.getByRole("group", { name: "Preview" });

  await page.getByText("Cron", { exact: true }).click();
  await page.getByLabel("Cron expression").fill("0 6 * * SAT-MON");
  await expect(preview).toContainText("Every Monday, Saturday and Sunday at 06:00");
  await expect(preview.getByRole("listitem")).toHaveText(Array(5).fill(/^(Sat|Sun|Mon) /));
  await page.getByLabel("Cron expression").fill("0 0 6 ? * 2-6");
  await expect(preview).toContainText("MON-FRI");
});

test("the editor warns of a plan that does not fit, and saves without a forecast", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await dakik.automation.createLimit({ limit: { name: "One pump", commandType: "PUMP_START", maxActive: 1 } });
  await fakeDevices.createJob({ ...impatient, deviceId: "pump-2", priority: 1 });

  const { id } = await fakeDevices.createJob({ ...impatient, name: "North", scheduleExpr: "0 7 * * *" });
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);
  const dialog = page.getByRole("dialog");

  await page.getByLabel("Time of day").fill("06:10");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(dialog.getByRole("status")).toContainText(/does not fit.*pump-1 · North/);
  await checkLayout(page, "job-misfit");
  await page.getByRole("button", { name: "Go back" }).click();

  await page.getByLabel("Time of day").fill("06:45");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(dialog).toContainText("06:45");
  await expect(dialog.getByRole("status")).toBeHidden();
  await page.getByRole("button", { name: "Go back" }).click();

  await page.route("**/Forecast", (route) => route.abort());
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(dialog).toContainText("could not be worked out");
  await page.getByRole("button", { name: "Save job" }).click();
  await expect(page).toHaveURL(`/jobs/${id}`);
});

test("an import asks for the zone, names what is new and left out, warns, and prunes", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await dakik.automation.createLimit({ limit: { name: "One pump", commandType: "PUMP_START", maxActive: 1 } });
  await fakeDevices.createJob({ name: "Last year's" });
  await fakeDevices.createJob({ name: "Elsewhere", deviceId: "pump-9" });

  const page = await open(Role.OPERATOR, "/jobs/import");
  const plan = page.getByRole("region", { name: "What the file would do" });
  const dialog = page.getByRole("dialog");
  const row = (device: string, name: string) =>
    `${device},${name},cron,0 6 * * *,PUMP_START,"{""duration_sec"":1800}",1m`;
  const header = "device_id,name,schedule_type,schedule_expr,command_type,command_payload,max_lateness";

  await chooseFile(page, "plan.csv", [header, row("pump-1", "North"), row("pmup-2", "South")].join("\n"));
  await expect(plan).toContainText(/1 device is new.*pmup-2/);
  await expect(plan.getByRole("table", { name: "Not in the file" })).toContainText(
    "Last year'spump-10 6 29 2 *Start the pump",
  );
  await checkLayout(page, "import-zone");
  await page.getByRole("button", { name: "Import…" }).click();
  await expect(dialog).toContainText("2 jobs have no time zone");
  await expect(dialog.getByRole("button", { name: "Import jobs" })).toBeDisabled();
  await page.getByRole("button", { name: "Go back" }).click();

  await page.getByRole("button", { name: "Use Europe/Istanbul" }).click();
  await page.getByLabel("Delete the jobs that the file leaves out").check();
  await expect(plan).toContainText("does not fit");
  await page.getByRole("button", { name: "Import…" }).click();
  await expect(dialog).toContainText(/Jobs to delete1.*does not fit/);
  await checkLayout(page, "import-prune");
  await page.getByRole("button", { name: "Import jobs" }).click();
  await expect(page).toHaveURL("/jobs");

  expect((await dakik.automation.listJobs({})).jobs.map(({ name, timezone }) => `${name} ${timezone}`)).toEqual([
    "Elsewhere Europe/Istanbul",
    "North Europe/Istanbul",
    "South Europe/Istanbul",
  ]);
});
