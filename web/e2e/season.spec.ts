import { timestampFromDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect } from "./fixtures";
import { closeDatePicker } from "./fixtures/datePicker";
import { test } from "./fixtures/devices";
import { choose } from "./fixtures/editor";
import { chooseFile, exportCsv } from "./fixtures/files";

const hourMs = 3_600_000;
const inHours = (hours: number) => timestampFromMs(Date.now() + hours * hourMs);

/** What the clock of the tests' zone, which has no daylight saving, will show. */
const clockIn = (hours: number): string => new Date(Date.now() + (hours + 3) * hourMs).toISOString().slice(11, 16);

function calendar(...events: [name: string, start: string, end: string][]): string {
  const lines = events.flatMap(([name, start, end]) => [
    "BEGIN:VEVENT",
    `UID:${name}`,
    "DTSTAMP:20260101T000000Z",
    `SUMMARY:${name}`,
    `DTSTART;VALUE=DATE:${start}`,
    `DTEND;VALUE=DATE:${end}`,
    "END:VEVENT",
  ]);

  return ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", ...lines, "END:VCALENDAR", ""].join("\r\n");
}

test("a planned hold is not in force, and can be called off", async ({ open, fakeDevices, dakik }) => {
  await fakeDevices.createJob({ name: "North" });

  const page = await open(Role.OPERATOR, "/holds");
  const dialog = page.getByRole("dialog");
  const rows = page.locator("tbody tr");

  await page.clock.setFixedTime("2090-03-15T12:00:00Z");
  await page.getByRole("button", { name: "Plan a hold" }).click();
  await dialog.getByText("Everything").click();
  await dialog.getByLabel("Reason").fill("Canal closed");
  await dialog.getByLabel("Starts").click();
  await page.getByRole("button", { name: "20 March 2090" }).click();
  await closeDatePicker(page);
  await choose(page, "Lasts", "Until a time that I choose");
  await dialog.getByLabel("Also end whatever is on").check();
  await checkLayout(page, "hold-plan");
  await page.getByRole("button", { name: "Save hold" }).click();

  await expect(rows).toHaveText([/Canal closedUpcoming.*20 Mar 2090, 00:00:00.*21 Mar 2090, 00:00:00/]);
  await checkLayout(page, "holds-upcoming");
  expect((await dakik.automation.listHolds({})).holds).toMatchObject([
    { stop: true, startsAt: timestampFromDate(new Date("2090-03-20T00:00:00+03:00")) },
  ]);

  await dakik.automation.createHold({ hold: { all: true, reason: "Rain" } });
  await page.goto("/jobs");
  await expect(page.getByRole("status").filter({ hasText: "1 hold is in force" })).not.toContainText("Canal closed");

  await page.goto("/holds");
  await page.getByRole("link", { name: "Canal closed" }).click();
  await expect(page.getByText("The hold has yet to start.")).toBeVisible();
  await page.getByRole("button", { name: "Call off" }).click();
  await checkLayout(page, "hold-call-off");
  await page.getByRole("button", { name: "Call off hold" }).click();
  await expect(page.getByText("Called off", { exact: true })).toBeVisible();
});

test("a calendar's holds are shown before they are made, and follow a moved event", async ({ open, dakik }) => {
  await dakik.device.createDevice({ device: { id: "pump-1", timezone: "Europe/Istanbul" } });

  const page = await open(Role.OPERATOR, "/holds");
  const preview = page.getByRole("group", { name: "What the calendar would do" });
  const confirm = page.getByRole("button", { name: "Import holds" });
  const year = new Date().getFullYear() + 1;

  await page.getByRole("button", { name: "Import a calendar" }).click();
  await page.getByText("Everything").click();
  await chooseFile(page, "plan.ics", "not a calendar");
  await expect(preview.getByRole("alert")).toBeVisible();
  await expect(confirm).toBeDisabled();

  await chooseFile(
    page,
    "plan.ics",
    calendar(["Old", "20200101", "20200102"], ["Canal", `${year}0110`, `${year}0113`]),
  );
  await expect(preview.getByRole("listitem")).toHaveText([`Canal10 Jan ${year}, 00:00 – 13 Jan ${year}, 00:00`]);
  await expect(preview).toContainText("Over or called off1");
  await checkLayout(page, "holds-import");
  expect((await dakik.automation.listHolds({})).holds).toEqual([]);
  await confirm.click();
  await expect(page.locator("tbody tr")).toHaveText([/CanalUpcoming/]);

  await page.getByRole("button", { name: "Import a calendar" }).click();
  await page.getByRole("dialog").getByText("Everything").click();
  await chooseFile(page, "plan.ics", calendar(["Canal", `${year}0111`, `${year}0113`]));
  await expect(preview.getByRole("list", { name: "Holds to call off" })).toContainText("10 Jan");
  await confirm.click();
  await expect(page.locator("tbody tr")).toHaveText([/CanalUpcoming.*11 Jan/]);
});

test("a run says which limit or window it waits for", async ({ open, fakeDevices, dakik }) => {
  for (const id of ["pump-1", "pump-2"]) {
    await dakik.device.createDevice({ device: { id, labels: { well: "w07" } } });
  }

  await dakik.automation.createLimit({
    limit: { name: "Wells", groupBy: "well", commandType: "PUMP_START", maxActive: 1 },
  });
  await fakeDevices.answer(await fakeDevices.start("pump-1"));
  await dakik.automation.sendCommand({
    deviceId: "pump-2",
    commandType: "PUMP_START",
    commandPayload: { duration_sec: 60 },
  });

  const opens = clockIn(3);

  const { id } = await fakeDevices.createJob({
    deviceId: "pump-3",
    scheduleType: ScheduleType.ONCE,
    scheduleExpr: new Date(Date.now() + 5000).toISOString().replace(/\.\d+/, ""),
    window: { start: opens, end: clockIn(6) },
  });

  const page = await open(Role.VIEWER, "/runs?status=queued");

  await expect(page.locator("tbody tr")).toHaveText([
    new RegExp(`pump-3.*daily window, which opens on .*${opens}`),
    /pump-2.*its turn in w07, under the limit “Wells”/,
  ]);
  await checkLayout(page, "runs-waiting");

  const { run } = await dakik.automation.triggerJob({ id });

  await page.goto(`/runs/${run?.id}`);
  await expect(page.getByRole("main")).toContainText(/Outside its window.*send a single command/);
});

test("a run that expires in a limit's queue names the limit", async ({ open, fakeDevices, dakik }) => {
  await dakik.automation.createLimit({ limit: { name: "One pump", commandType: "PUMP_START", maxActive: 1 } });
  await fakeDevices.answer(await fakeDevices.start("pump-2"));

  const { id } = await fakeDevices.createJob({ maxLateness: { seconds: 6n } });
  const { run } = await dakik.automation.triggerJob({ id });
  const page = await open(Role.VIEWER, `/runs/${run?.id}`);

  await expect(page.getByRole("main")).toContainText(/Expired.*Its turn under the limit “One pump” did not come/);
});

test("a run shows its planned and adjusted durations, and its output", async ({ open, fakeDevices, dakik }) => {
  await dakik.automation.createAdjustment({ adjustment: { name: "September", percent: 70 } });
  await fakeDevices.createJob({
    scheduleType: ScheduleType.ONCE,
    scheduleExpr: new Date(Date.now() + 5000).toISOString().replace(/\.\d+/, ""),
  });

  const { runId, attempt } = await fakeDevices.nextCommand();

  await dakik.gateway.reportResults({ results: [{ runId, attempt, output: { litres: 1200.5 } }] });

  const page = await open(Role.VIEWER, "/runs");

  await expect(page.locator("tbody tr")).toHaveText([/21 mins.*Planned for 30 mins, adjusted to 70%.*litres: 1,200.5/]);
  await page.goto(`/runs/${runId}`);
  await expect(page.getByRole("region", { name: "Command" })).toContainText(
    "Planned duration30 minsAdjusted duration21 mins (70%)Outputlitres: 1,200.5",
  );
  await checkLayout(page, "run-adjusted");
});

test("runs are filtered by hold, label, command and time, in the URL and the export", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  const north = await fakeDevices.createJob({ name: "North", labels: { farm: "north" } });
  const south = await fakeDevices.createJob({
    name: "South",
    deviceId: "pump-2",
    commandType: "PUMP_STOP",
    commandPayload: {},
  });
  const { hold } = await dakik.automation.createHold({ hold: { deviceIds: ["pump-1"], reason: "Rain" } });

  await dakik.automation.triggerJob({ id: north.id });
  await dakik.automation.triggerJob({ id: south.id });

  const page = await open(Role.OPERATOR, `/holds/${hold?.id}`);
  const rows = page.locator("tbody tr");
  const clear = page.getByRole("button", { name: "Clear filters" });

  await page.getByRole("link", { name: "See its runs" }).click();
  await expect(rows).toHaveText([/North/]);
  await clear.click();
  await choose(page, "Command", "Stop the pump");
  await expect(rows).toHaveText([/South/]);
  await clear.click();
  await page.getByLabel("Label").fill("farm=north");
  await expect(rows).toHaveText([/North/]);
  await page.reload();
  expect((await exportCsv(page, "commas")).split("\r\n").slice(1)).toEqual([expect.stringContaining("pump-1"), ""]);

  await page.goto("/runs?from=2020-03-10T21:00:00Z&until=soon");
  await expect(rows).toHaveText([/South/, /North/]);
  await expect(page.getByLabel("Due from")).toHaveText("11 Mar 2020 00:00:00");
  await checkLayout(page, "runs-filters");
  await page.getByLabel("Due before").click();
  await page.getByRole("button", { name: "Previous" }).last().click();
  await page.getByRole("button", { name: /^15 / }).click();
  await closeDatePicker(page);
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
  await expect(page).toHaveURL(/until=\d{4}-\d\d-15T20/);
});

test("a device's coming runs show the season's holds, windows and adjustments", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  const [hour, minute] = clockIn(2).split(":").map(Number);

  await fakeDevices.createJob({
    scheduleExpr: `${minute} ${hour} * * *`,
    window: { start: clockIn(3), end: clockIn(6) },
  });
  await dakik.automation.createHold({
    hold: { all: true, reason: "Canal", startsAt: inHours(24), until: inHours(48) },
  });
  await dakik.automation.createAdjustment({ adjustment: { name: "Cool", percent: 50, startsAt: inHours(48) } });

  const page = await open(Role.VIEWER, "/devices/pump-1");

  await expect(page.locator("li[data-coming]")).toHaveText([
    ...Array(4).fill(/15 mins.*Will wait until/),
    /Will be held/,
    /30 mins.*Will wait until/,
  ]);
  await expect(page.getByText("in force")).toBeHidden();
  await checkLayout(page, "device-season");
  await page.getByRole("link", { name: "See the forecast" }).click();
  await expect(page).toHaveURL("/forecast?device=pump-1");
});
