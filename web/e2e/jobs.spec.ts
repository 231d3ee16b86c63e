import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";

test("filters survive a reload", async ({ open, fakeDevices }) => {
  await fakeDevices.createJob({
    name: "Kuzey sulama",
    labels: { zone: "north" },
    scheduleExpr: "30 5 * * 1,4",
    enabled: false,
  });
  await fakeDevices.createJob({ name: "Kuzey yıkama", labels: { zone: "north", crop: "maize" }, deviceId: "pump-2" });
  await fakeDevices.createJob({
    name: "Kuzey yedek",
    enabled: false,
    scheduleType: ScheduleType.INTERVAL,
    scheduleExpr: "PT90M",
  });
  await fakeDevices.createJob({ name: "Güney", labels: { zone: "north" }, enabled: false, timezone: "UTC" });

  const page = await open(Role.OPERATOR, "/jobs");
  const rows = page.locator("tbody tr");

  await expect(rows).toHaveCount(4);
  await checkLayout(page, "jobs");
  await page.getByRole("link", { name: "zone=north" }).first().click();
  await page.getByLabel("Name").fill("kuzey");
  await page.getByRole("combobox", { name: "Status" }).click();
  await page.getByRole("option", { name: "Disabled" }).click();
  await expect(rows).toHaveText([/Kuzey sulama.*Every Monday and Thursday at 05:30/]);

  await page.reload();
  await expect(rows).toHaveText([/Kuzey sulama/]);
  await expect(page.getByLabel("Name")).toHaveValue("kuzey");
  await expect(page.getByLabel("Label")).toHaveValue("zone=north");
});

test("disabling, enabling and deleting each ask first, and the history stays", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ name: "North" });
  const page = await open(Role.OPERATOR, `/jobs/${id}`);
  const enabled = async (): Promise<boolean | undefined> => (await dakik.automation.getJob({ id })).job?.enabled;

  await dakik.automation.triggerJob({ id });
  await fakeDevices.answer(await fakeDevices.nextCommand());

  await page.getByRole("button", { name: "Disable" }).click();
  await page.getByRole("button", { name: "Disable job" }).click();
  await page.getByRole("button", { name: "Enable" }).click();
  expect(await enabled()).toBe(false);
  await page.getByRole("button", { name: "Enable job" }).click();
  await expect(page.getByText("Active", { exact: true })).toBeVisible();
  expect(await enabled()).toBe(true);

  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete job" }).click();
  await expect(page.getByText("There are no jobs yet")).toBeVisible();

  await page.goto(`/jobs/${id}`);
  await expect(page.getByRole("alert")).toContainText("has been deleted");
  await expect(page.getByRole("row", { name: "Acknowledged" })).toBeVisible();
});

test("the open page of a job that someone deletes says so", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}`);

  await expect(page.getByText("Active", { exact: true })).toBeVisible();
  await dakik.automation.deleteJob({ id });

  await expect(page.getByRole("alert")).toContainText("has been deleted");
  await expect(page.getByText("Active", { exact: true })).toBeHidden();
  await expect(page.getByRole("button", { name: "Run now" })).toBeHidden();
});

test("a device's timeline has what ran and what is coming", async ({ open, fakeDevices }) => {
  const interval = { scheduleType: ScheduleType.INTERVAL, scheduleExpr: "2h" };
  const { nextRunAt } = await fakeDevices.createJob({ name: "Often", ...interval });

  await fakeDevices.createJob({
    name: "Seldom",
    ...interval,
    scheduleExpr: "5h",
    commandType: "RESTART",
    commandPayload: {},
  });
  await fakeDevices.createJob({ name: "Elsewhere", ...interval, deviceId: "pump-2" });

  const page = await open(Role.OPERATOR, "/devices/pump-1");
  const coming = page.getByRole("list", { name: "Coming" }).getByRole("listitem");

  await page.getByRole("button", { name: "Send a command" }).click();
  await page.getByRole("combobox", { name: "Command" }).click();
  await page.getByRole("option", { name: "Close a valve" }).click();
  await page.getByLabel("Valve number").fill("2");
  await checkLayout(page, "send-command");
  await page.getByRole("button", { name: "Send the command" }).click();

  const command = await fakeDevices.nextCommand();

  expect(command).toMatchObject({ deviceId: "pump-1", commandType: "VALVE_CLOSE", commandPayload: { valve: 2 } });
  await fakeDevices.answer(command);
  await page.getByRole("region", { name: "Command" }).getByRole("link", { name: "pump-1" }).click();

  await expect(page.getByRole("list", { name: "Ran" })).toHaveText(/Close a valve.*Acknowledged/);
  await expect(coming).toHaveText([/Often|Seldom/, /Often/, /Often/, /Seldom/, /Often/, /Often/]);

  // An interval counts from the job's creation, not from when the page was opened.
  const first = await coming.last().locator("time").first().getAttribute("datetime");

  expect(Date.parse(first ?? "")).toBe(nextRunAt && timestampMs(nextRunAt));
  await checkLayout(page, "device");
});

test("a viewer can change nothing, and markup stays text", async ({ open, fakeDevices, dakik }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { id } = await fakeDevices.createJob({ name: `name ${markup}`, labels: { label: markup } });
  const { run } = await dakik.automation.triggerJob({ id });

  await fakeDevices.answer(await fakeDevices.nextCommand(), { code: "<b>", message: `error ${markup}` });
  await dakik.device.createDevice({ device: { id: "pump-2", name: `device ${markup}`, labels: { label: markup } } });
  const { hold } = await dakik.automation.createHold({ hold: { deviceIds: ["pump-2"], reason: `reason ${markup}` } });

  const page = await open(Role.VIEWER, "/");
  const main = page.getByRole("main");

  const texts = {
    "/jobs": ["name ", "label=", "reason "],
    [`/jobs/${id}`]: ["name ", "label=", "error "],
    "/runs": ["name ", "error "],
    [`/runs/${run?.id}`]: ["name ", "error "],
    "/devices/pump-1": ["name ", "label=", "error "],
    "/devices": ["device ", "label=", "reason "],
    "/devices/pump-2": ["device ", "label=", "reason "],
    "/holds": ["reason "],
    [`/holds/${hold?.id}`]: ["reason "],
  };

  for (const [path, starts] of Object.entries(texts)) {
    await page.goto(path);

    for (const start of starts) {
      await expect(main).toContainText(start + markup);
    }

    await expect(main.locator("img")).toHaveCount(0);
    await expect(main.getByRole("button", { name: /^(?!Details$|Export$|Due (from|before)$)/ })).toHaveCount(0);
    await expect(main.getByRole("link", { name: /^(New job|Edit|Import)$/ })).toHaveCount(0);
  }

  for (const path of ["/jobs/new", `/jobs/${id}/edit`]) {
    await page.goto(path);
    await expect(main).toContainText(/role/);
    await expect(main.getByRole("textbox")).toHaveCount(0);
  }
});
