import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect } from "./fixtures";
import { closeDatePicker } from "./fixtures/datePicker";
import { test } from "./fixtures/devices";
import { choose, save } from "./fixtures/editor";

test("a job made in the editor fires, and is seen acknowledged", async ({ open, fakeDevices, dakik }) => {
  const page = await open(Role.OPERATOR, "/jobs");
  const preview = page.getByRole("group", { name: "Preview" });

  await expect(page.getByText("There are no jobs yet")).toBeVisible();
  await page.getByRole("link", { name: "New job" }).click();
  await page.getByLabel("Name").fill("North orchard");
  await page.getByRole("textbox", { name: "Device" }).fill("valve-7");
  await page.getByPlaceholder("key=value").fill("zone=north");
  await choose(page, "Command", "Open a valve");
  await page.getByLabel("Valve number").fill("0");
  await page.getByLabel("Duration in seconds").fill("900");

  await page.getByLabel("Time of day").fill("21:15");
  await page.getByRole("group", { name: "Days" }).getByText("Sat").click();
  await page.getByRole("group", { name: "Days" }).getByText("Sun").click();
  await page.getByRole("combobox", { name: "Time zone" }).fill("Tokyo");
  await page.getByRole("option", { name: "Asia/Tokyo" }).click();
  await expect(preview).toContainText("Monday to Friday at 21:15");
  await expect(preview.getByRole("listitem")).toHaveText(Array(5).fill(/^(Mon|Tue|Wed|Thu|Fri) .*21:15:00/));
  await checkLayout(page, "job-new");

  await page.getByText("Interval", { exact: true }).click();
  await page.getByLabel("Period").fill("2s");
  await expect(preview).toContainText("Every 2 secs");

  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("Open a valve · valve 0 · 15 mins");
  await checkLayout(page, "job-confirm");
  expect((await dakik.automation.listJobs({})).jobs).toEqual([]);
  await page.getByRole("button", { name: "Save job" }).click();

  const command = await fakeDevices.nextCommand();

  expect(command).toMatchObject({ deviceId: "valve-7", commandPayload: { valve: 0, duration_sec: 900 } });
  await fakeDevices.answer(command);

  // Or newer runs would push this one off the page.
  await dakik.automation.updateJob({ job: { id: command.jobId, scheduleExpr: "12h" } });
  await expect(page.getByRole("row", { name: "Acknowledged" })).toBeVisible();
  await expect(page.getByRole("link", { name: "zone=north" })).toBeVisible();
  await checkLayout(page, "job");
});

test("a refusal shows beside its field, even a folded one, and keeps what was typed", async ({ open }) => {
  const page = await open(Role.OPERATOR, "/jobs/new?device=pump 1");
  const submit = page.getByRole("button", { name: "Save", exact: true });
  const device = page.getByRole("textbox", { name: "Device" });
  const duration = page.getByLabel("Duration in seconds");
  const timeout = page.getByLabel("Answer timeout");
  const cron = page.getByLabel("Cron expression");

  await page.getByLabel("Name").fill("Kept");
  await choose(page, "Command", "Start the pump");
  await duration.fill("90000");
  await page.getByText("Cron", { exact: true }).click();
  await cron.fill("0 6 31 2 *");
  await expect(page.getByRole("group", { name: "Preview" })).toContainText("can never fire");

  await page.getByRole("button", { name: "More settings" }).click();
  await timeout.fill("2d");
  await page.getByRole("button", { name: "More settings" }).click();
  await submit.click();
  await expect(device).toHaveAccessibleDescription(/Use only the letters A to Z and a to z, digits, and _ \. : -/);

  await device.fill("pump-1");
  await submit.click();
  await expect(timeout).toBeVisible();
  await expect(timeout).toHaveAccessibleDescription(/Must be from/);
  await checkLayout(page, "job-refused");

  await timeout.fill("soon");
  await submit.click();
  await expect(timeout).toHaveAccessibleDescription(/Write a duration/);

  await timeout.fill("2m");
  await submit.click();
  await expect(duration).toHaveAccessibleDescription(/Must be from 1 to 86,400/);
  await expect(duration).toBeFocused();
  await expect(duration).toHaveValue("90000");

  await duration.fill("60");
  await submit.click();
  await expect(cron).toHaveAccessibleDescription(/can never fire/);
  await expect(page.getByLabel("Name")).toHaveValue("Kept");
});

test("an edit changes only what was touched, and survives someone else's", async ({ open, fakeDevices, dakik }) => {
  const job = await fakeDevices.createJob({
    name: "Before",
    scheduleType: ScheduleType.ONCE,
    scheduleExpr: "2090-10-29 02:30:17",
    timezone: "Europe/Berlin",
    validFrom: timestampFromDate(new Date("2015-11-08T01:30:07Z")),
    labels: { "a=b": "c, d" },
    priority: 0,
    retry: {},
    ackTimeout: { nanos: 250_000_001 },
    maxLateness: {},
  });

  const page = await open(Role.OPERATOR, `/jobs/${job.id}/edit`);

  await expect(page.getByRole("button", { name: "Save", exact: true })).toBeDisabled();
  await page.getByRole("button", { name: "More settings" }).click();
  await page.getByLabel("Name").fill("Mine");
  await dakik.automation.updateJob({ job: { id: job.id, commandPayload: { duration_sec: 5 } } });

  await expect(page.getByRole("alert")).toContainText("They changed: Command.");
  await checkLayout(page, "job-stale");
  await page.getByRole("button", { name: "Bring in their changes" }).click();
  await expect(page.getByLabel("Duration in seconds")).toHaveValue("5");
  await save(page);

  const { job: saved } = await dakik.automation.getJob({ id: job.id });

  expect(saved).toEqual({
    ...job,
    name: "Mine",
    commandPayload: { duration_sec: 5 },
    etag: "3",
    updatedAt: saved?.updatedAt,
  });
});

test("another day of a validity window keeps its time", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ validTo: timestampFromDate(new Date("2090-03-10T09:00:00Z")) });
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);

  await page.getByRole("button", { name: "More settings" }).click();
  await expect(page.getByLabel("Valid until")).toHaveText("10 Mar 2090 12:00:00");
  await page.getByLabel("Valid until").click();
  await page.getByRole("button", { name: "20 March 2090" }).click();
  await closeDatePicker(page);
  await save(page);

  const { job } = await dakik.automation.getJob({ id });

  expect(job?.validTo).toEqual(timestampFromDate(new Date("2090-03-20T09:00:00Z")));
});

test("a validity window has the whole of its last day, in the job's zone", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ scheduleExpr: "0 18 * * *", timezone: "America/Phoenix" });
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);

  await page.clock.setFixedTime("2090-03-15T12:00:00Z");
  await page.getByRole("button", { name: "More settings" }).click();

  for (const [end, day] of [
    ["Valid from", "10 March 2090"],
    ["Valid until", "20 March 2090"],
  ] as const) {
    await page.getByLabel(end).click();
    await page.getByRole("button", { name: day }).click();
    await closeDatePicker(page);
  }

  await save(page);

  expect((await dakik.automation.getJob({ id })).job).toMatchObject({
    validFrom: timestampFromDate(new Date("2090-03-10T00:00:00-07:00")),
    validTo: timestampFromDate(new Date("2090-03-20T23:59:59-07:00")),
  });
  await expect(page.getByText("20 Mar 2090, 23:59:59 (America/Phoenix)")).toBeVisible();
});

test("commas part labels, in the editor and in the list's filter", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ name: "Peaches", labels: { farm: "North", note: "dry, stony" } });

  await fakeDevices.createJob({ name: "Maize", labels: { farm: "north", crop: "maize" } });

  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);

  for (const typed of ["farm=north", "well=w07, crop=peach"]) {
    await page.getByPlaceholder("key=value").fill(typed);
    await page.keyboard.press("Enter");
  }

  await page.getByLabel("Name").click();
  await save(page);

  const { job } = await dakik.automation.getJob({ id });

  expect(job?.labels).toEqual({ farm: "north", well: "w07", crop: "peach", note: "dry, stony" });

  await page.goto("/jobs");
  await page.getByLabel("Label").fill("farm=north, crop=peach");
  await expect(page.locator("tbody tr")).toHaveText([/Peaches/]);
  await page.getByLabel("Label").fill("crop=maize, crop=peach");
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
});

test("a typed zone is saved or refused, though it is not picked", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);
  const zone = page.getByRole("combobox", { name: "Time zone" });

  await page.getByLabel("Name").fill("Moved");
  await zone.fill("Europe/Berlim");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(zone).toHaveAccessibleDescription(/Europe\/Berlim/);

  await zone.fill("new york");
  await zone.blur();
  await save(page);
  expect((await dakik.automation.getJob({ id })).job?.timezone).toBe("America/New_York");
});

test("a typed command is taken or refused, and never left for the one before it", async ({ open, dakik }) => {
  for (const name of ["A", "B", "C", "D", "E"]) {
    await dakik.automation.putCommandType({ source: dose.replace("DOSE", `DOSE_${name}`) });
  }

  const page = await open(Role.OPERATOR, "/jobs/new?device=doser");
  const command = page.getByRole("combobox", { name: "Command" });

  await choose(page, "Command", "Start the pump");
  await command.fill("stop the pump");
  await command.blur();
  await expect(command).toHaveValue("Stop the pump");

  await command.fill("Stop it");
  await command.blur();
  await expect(command).toHaveValue("");
  await expect(command).toHaveAccessibleDescription(/“Stop it” is not in the list/);

  await command.fill("DOSE_B");
  await command.press("Enter");
  await page.getByLabel("New key").fill("east");
  await page.getByLabel("Name").click();
  await expect(page.getByRole("combobox", { name: "east" })).toBeVisible();
});

test("a refusal gives a float's limit and an id's letters plainly, in Turkish too", async ({ open, dakik }) => {
  await dakik.automation.putCommandType({
    source: dose.replace("double ratio = 3", "float ratio = 3 [(buf.validate.field).float.lte = 7.3]"),
  });

  const page = await open(Role.OPERATOR, "/jobs/new?device=şeftali");

  await choose(page, "Command", "DOSE");
  await page.getByLabel("ratio").fill("8");
  await page.getByRole("button", { name: "Türkçe" }).click();

  const device = page.getByRole("textbox", { name: "Cihaz" });

  await page.getByRole("button", { name: "Kaydet" }).click();
  await expect(device).toHaveAccessibleDescription(/"ş" kullanılamaz\. Yalnızca .* _ \. : -/);
  await device.fill("doser");
  await page.getByRole("button", { name: "Kaydet" }).click();
  await expect(page.getByLabel("ratio")).toHaveAccessibleDescription(/En çok 7,3 olabilir/);
});

test("a payload's number that would lose digits is refused, and not rounded", async ({ open, dakik }) => {
  await dakik.automation.putCommandType({ source: dose });

  const page = await open(Role.OPERATOR, "/jobs/new?device=doser");
  const ratio = page.getByLabel("ratio");

  await choose(page, "Command", "DOSE");
  await ratio.fill("123456789012.123456789");
  await page.getByRole("button", { name: "Save" }).click();

  await expect(ratio).toBeFocused();
  await expect(ratio).toHaveValue("123456789012.123456789");
  await expect(ratio).toHaveAccessibleDescription(/Use at most 15 digits/);
});

test("a change made while the question is open is not overwritten", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);

  await page.getByRole("button", { name: "Live" }).click();
  await page.getByLabel("Name").fill("Mine");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await dakik.automation.updateJob({ job: { id, name: "Theirs" } });
  await page.getByRole("button", { name: "Save job" }).click();
  await expect(page.getByRole("dialog")).toContainText("Someone else changed this");

  await page.getByRole("button", { name: "Go back" }).click();
  await expect(page.getByRole("alert")).toContainText("They changed: Name.");
  await expect(page.getByLabel("Name")).toHaveValue("Mine");
});

test("leaving with unsaved changes asks first, by a link or the back button", async ({ open }) => {
  const page = await open(Role.OPERATOR, "/jobs");

  await page.getByRole("link", { name: "New job" }).click();
  await page.getByLabel("Name").fill("Half done");
  await page.evaluate(() => history.back());
  await page.getByRole("button", { name: "Keep editing" }).click();
  await expect(page).toHaveURL("/jobs/new");
  await expect(page.getByLabel("Name")).toHaveValue("Half done");

  await page.getByRole("link", { name: "Holds" }).click();
  await page.getByRole("button", { name: "Leave" }).click();
  await expect(page.getByText("Nothing is on hold")).toBeVisible();
});

test("what is saved is what the question showed, though typing went on during the check", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);
  const duration = page.getByLabel("Duration in seconds");

  await page.route("**/UpdateJob", (route) => duration.fill("6000").then(() => route.continue()), { times: 1 });
  await duration.fill("600");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("10 mins");
  await page.getByRole("button", { name: "Save job" }).click();
  await expect(page).toHaveURL(/jobs\/\d+$/);

  expect((await dakik.automation.getJob({ id })).job?.commandPayload).toEqual({ duration_sec: 600 });
});

test("a fraction in a whole-number field is refused, and not read as another number", async ({ open, fakeDevices }) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}/edit`);
  const duration = page.getByLabel("Duration in seconds");

  for (const typed of ["1.5", "1.000"]) {
    await duration.clear();
    await duration.pressSequentially(typed);
    await expect(duration).toHaveValue(typed.replace(".", ","));
    await expect(duration).not.toHaveAttribute("aria-invalid", "true");
    await page.getByRole("button", { name: "Save", exact: true }).click();
    await expect(duration).toHaveAttribute("aria-invalid", "true");
  }
});

const dose = `
syntax = "proto3";
import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";

// Doses fertiliser.
message Dose {
  option (dakik.command.v1.command_type).name = "DOSE";
  enum Mix { MIX_UNSPECIFIED = 0; MIX_RICH = 1; }
  message Tank { int32 litres = 1 [(buf.validate.field).int32.gt = 0]; }

  // Whether to rinse afterwards.
  bool rinse = 1;
  int64 offset = 2;
  double ratio = 3;
  string note = 4;
  Mix mix = 5;
  bytes seal = 6;
  Tank source = 7;
  repeated Tank spares = 8;
  repeated int32 rows = 9;
  map<string, bool> gates = 10;
  bool untouched = 11;
}`;

test("the payload form draws every kind of field, and keeps a false and a 0", async ({ open, fakeDevices, dakik }) => {
  await dakik.automation.putCommandType({ source: dose });

  const page = await open(Role.OPERATOR, "/jobs/new?device=doser");
  const litres = page.getByRole("group", { name: "spares 1" }).getByLabel("litres");

  await choose(page, "Command", "DOSE");
  await choose(page, "rinse", "No");
  await page.getByLabel("offset").fill("0");
  await page.getByLabel("ratio").fill("-1.05");
  await page.getByLabel("note").fill("two\nlines");
  await choose(page, "mix", "MIX_RICH");
  await page.getByLabel("seal").fill("AQI=");
  await page.getByRole("button", { name: "Add: source" }).click();
  await page.getByLabel("litres").fill("3");
  await page.getByRole("button", { name: "Add: spares" }).click();
  await page.getByRole("button", { name: "Add: rows" }).click();
  await page.getByRole("textbox", { name: "rows 1" }).fill("0");
  await page.getByLabel("New key").fill("east");
  await page.keyboard.press("Enter");
  await choose(page, "east", "No");

  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(litres).toHaveAccessibleDescription(/Must be more than 0/);
  await checkLayout(page, "job-payload");
  await litres.fill("4");
  await save(page);

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("ratio").fill("2.5");
  await save(page);
  await page.getByRole("button", { name: "Run now" }).click();
  await page.getByRole("button", { name: "Send the command" }).click();

  expect((await fakeDevices.nextCommand()).commandPayload).toEqual({
    rinse: false,
    offset: 0,
    ratio: 2.5,
    note: "two\nlines",
    mix: "MIX_RICH",
    seal: "AQI=",
    source: { litres: 3 },
    spares: [{ litres: 4 }],
    rows: [0],
    gates: { east: false },
  });
});
