import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";

test("a rain day holds a label's jobs until it is released", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ name: "North", labels: { zone: "north" } });

  await fakeDevices.createJob({
    name: "Stop",
    labels: { zone: "north" },
    commandType: "PUMP_STOP",
    commandPayload: {},
  });
  await fakeDevices.createJob({ name: "South", labels: { zone: "south" } });

  const page = await open(Role.OPERATOR, "/jobs");
  const dialog = page.getByRole("dialog");
  const label = dialog.getByPlaceholder("key=value");
  const lasts = dialog.getByRole("combobox", { name: "Lasts" });

  await page.getByRole("button", { name: "Rain day" }).click();
  await page.getByRole("button", { name: "Put on hold" }).click();
  await expect(label).toHaveAccessibleDescription(/^Say what the hold is to cover\./);
  await label.fill("zone=nort");
  await expect(dialog).toContainText(/This covers no device.*zone=north/);
  await label.blur();

  await dialog.locator("label", { hasText: "zone=north" }).click();
  await expect(dialog).toContainText("The hold will cover 1 device.");
  await lasts.click();
  await page.getByRole("option", { name: "Until midnight" }).click();
  await expect(lasts).toHaveAccessibleDescription(/Europe\/Istanbul/);
  await checkLayout(page, "rain-day");

  // A hold for a while must not end by the browser's clock.
  await page.clock.setSystemTime("2020-01-01");
  await lasts.click();
  await page.getByRole("option", { name: "For 24 hours" }).click();
  await page.getByRole("button", { name: "Put on hold" }).click();

  await expect(page.locator("tbody tr")).toHaveText([/North.*On hold/, /Stop.*Active/, /South.*Active/]);
  await checkLayout(page, "jobs-held");

  const [hold] = (await dakik.automation.listHolds({})).holds;

  expect(Number(hold?.until?.seconds) - Number(hold?.createdAt?.seconds)).toBeCloseTo(86_400, -2);
  await dakik.automation.triggerJob({ id });
  await page.getByRole("link", { name: "North", exact: true }).click();
  await expect(page.getByRole("row", { name: "Skipped by a hold" })).toContainText("Reason: Rain day");

  await page.getByRole("link", { name: "See holds" }).click();
  await page.getByRole("button", { name: "Release" }).click();
  await page.getByRole("button", { name: "Release hold" }).click();
  await expect(page.getByText("Nothing is on hold")).toBeVisible();

  const { run } = await dakik.automation.triggerJob({ id });

  expect((await fakeDevices.nextCommand()).runId).toBe(run?.id);
});

test("an emergency stop counts its devices, and reaches each once though its answer is lost", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await fakeDevices.createJob();
  await fakeDevices.createJob();
  await fakeDevices.createJob({ deviceId: "pump-2" });

  const page = await open(Role.OPERATOR, "/holds");

  await page.getByRole("button", { name: "Emergency stop" }).click();
  await expect(page.getByRole("dialog")).toContainText("The stop will go to 2 devices.");
  await checkLayout(page, "emergency-stop");
  expect((await dakik.automation.listRuns({})).runs).toEqual([]);

  await page.route("**/CreateHold", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(page.getByRole("alert")).toContainText("Dakik did not answer");
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByRole("main").getByRole("link", { name: "Holds" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/In force.*2 of 2 unconfirmed/]);
  await checkLayout(page, "holds");

  await fakeDevices.answer(await fakeDevices.nextCommand());
  await fakeDevices.answer(await fakeDevices.nextCommand());
  await page.goto("/runs");
  await expect(page.locator("tbody tr")).toHaveText([/Acknowledged/, /Acknowledged/]);

  const sent = fakeDevices.received.map(({ deviceId, commandType }) => `${deviceId} ${commandType}`);

  expect(sent.sort()).toEqual(["pump-1 PUMP_STOP", "pump-2 PUMP_STOP"]);
});

test("an emergency stop shows a device that is away as unconfirmed everywhere, until it answers", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  for (const [id, well] of Object.entries({ near: "w07", away: "w07", other: "w08" })) {
    await dakik.device.createDevice({ device: { id, labels: { well } } });
  }

  await fakeDevices.answer(await fakeDevices.start("away", 2));
  await fakeDevices.answer(await fakeDevices.start("away"));

  const page = await open(Role.OPERATOR, "/devices?label=well%3DW07");
  const dialog = page.getByRole("dialog");
  const progress = page.getByRole("region", { name: "Progress" });
  const unconfirmed = page.getByRole("table", { name: "Unconfirmed devices" }).locator("tbody tr");

  await page.getByRole("button", { name: "Emergency stop" }).click();
  await expect(dialog.getByRole("status")).toContainText(/This covers no device.*well=w07/);
  await checkLayout(page, "emergency-stop-typo");
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(dialog.getByRole("combobox", { name: "Label" })).toHaveAccessibleDescription(/covers no device/);
  expect((await dakik.automation.listHolds({})).holds).toEqual([]);

  await dialog.locator("label", { hasText: "well=w07" }).click();
  await expect(dialog).toContainText("The stop will go to 2 devices.");
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(page).toHaveURL(/\/holds\/\d+$/);
  expect((await dakik.automation.listHolds({})).holds).toMatchObject([{ stop: true, commandType: "PUMP_STOP" }]);

  const first = await fakeDevices.nextCommand();
  const second = await fakeDevices.nextCommand();
  const [toNear, toAway] = first.deviceId === "near" ? [first, second] : [second, first];

  await fakeDevices.answer(toNear);
  await expect(progress).toContainText("1 device has not confirmed, and may still be on.");
  await expect(unconfirmed).toHaveText([/away.*Pending.*Stop the pump.*No answer yet.*Close a valve.*until the pump/]);
  await checkLayout(page, "hold-pending");

  await page.getByRole("button", { name: "Release" }).click();
  await expect(dialog).toContainText("1 device has not confirmed");
  await page.getByRole("button", { name: "Go back" }).click();

  for (const path of ["/holds", "/jobs", "/devices", "/devices/away"]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText("1 of 2 unconfirmed");
  }

  await checkLayout(page, "device-held");
  await page.goto("/");
  await page.getByRole("link", { name: "1 hold is in force" }).click();
  await page.getByRole("link", { name: "Emergency stop" }).click();

  await fakeDevices.answer(toAway);
  const close = await fakeDevices.nextCommand();

  expect(close).toMatchObject({ deviceId: "away", commandType: "VALVE_CLOSE", commandPayload: { valve: 2 } });
  await fakeDevices.answer(close);
  await expect(progress).toContainText("Every device has confirmed.");
  await expect(unconfirmed).toHaveCount(0);
  await checkLayout(page, "hold-confirmed");
});

test("the first click on Stop now counts, though the device's id has just been typed", async ({
  open,
  fakeDevices,
}) => {
  await fakeDevices.createJob();

  const page = await open(Role.OPERATOR, "/holds");
  const dialog = page.getByRole("dialog");
  const stopNow = page.getByRole("button", { name: "Stop now" });

  // The count is kept back until the button is down, which is the worst moment for it to come.
  await page.getByRole("button", { name: "Emergency stop" }).click();
  await expect(dialog).toContainText("The stop will go to 1 device.");
  let pressed = (): void => {};
  const down = new Promise<void>((resolve) => (pressed = resolve));
  await page.route("**/CreateHold", (route) => down.then(() => route.continue()));

  await dialog.locator("label", { hasText: /^Devices$/ }).click();
  await dialog.getByRole("textbox", { name: "Devices" }).pressSequentially("pump-1");
  await stopNow.hover();
  const place = await dialog.boundingBox();

  await page.mouse.down();
  pressed();
  await expect(dialog).toContainText("The stop will go to 1 device.");
  expect(await dialog.boundingBox()).toEqual(place);
  await page.mouse.up();

  await expect(page).toHaveURL(/\/holds\/\d+$/);
  expect(await fakeDevices.nextCommand()).toMatchObject({ deviceId: "pump-1", commandType: "PUMP_STOP" });
});

test("a hold on a label that nothing has yet is made only on request", async ({ open, dakik }) => {
  const page = await open(Role.OPERATOR, "/holds");
  const label = page.getByRole("combobox", { name: "Label" });
  const consent = page.getByRole("checkbox", { name: "Go ahead anyway" });

  await page.getByRole("button", { name: "Rain day" }).click();
  await label.fill("farm=nwe");
  await consent.check();
  await label.fill("farm=new");
  await expect(consent).not.toBeChecked();
  await consent.check();
  await page.getByRole("button", { name: "Put on hold" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/In force.*farm=new/]);
  expect((await dakik.automation.listHolds({})).holds).toMatchObject([{ allowEmpty: true, stop: false }]);
});

test("a hold's command tells that it keeps only its latest attempts, and fails if the hold ends first", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await fakeDevices.createJob();

  const stop = { all: true, stop: true, commandType: "PUMP_STOP", reason: "Burst pipe" };
  const { hold } = await dakik.automation.createHold({ hold: { ...stop, ackTimeout: { nanos: 100_000_000 } } });
  const { runId } = await fakeDevices.nextCommand();
  const page = await open(Role.VIEWER, `/runs/${runId}`);
  const attempts = page.getByRole("region", { name: "Attempts" });

  await expect(attempts).toContainText("keeps only its latest ten attempts");
  await dakik.automation.releaseHold({ id: hold?.id });
  await expect(attempts.getByRole("listitem")).toHaveCount(10);
  await page
    .getByRole("link", { name: `Hold ${hold?.id}`, exact: true })
    .first()
    .click();
  await expect(page.getByRole("row", { name: "pump-1" })).toContainText(/Failed.*No answer came in time/);
  await checkLayout(page, "hold-failed");
});

test("a stop calls no start skipped that was sent, and promises a retired device no retry", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await fakeDevices.start("well");

  const page = await open(Role.OPERATOR, "/devices/well");
  const ran = page.getByRole("list", { name: "Ran" });
  const retired = "The device is retired, and gets nothing until it is back in service.";

  await page.getByRole("button", { name: "Emergency stop" }).click();
  await expect(page.getByRole("dialog")).toContainText("One device's valves do not wait for another device's pump.");
  await page.getByRole("button", { name: "Stop now" }).click();

  const stop = await fakeDevices.nextCommand();

  await dakik.device.updateDevice({ device: { id: "well", retired: true }, updateMask: { paths: ["retired"] } });
  await fakeDevices.answer(stop, { code: "BUSY" });
  await expect(page.getByRole("table", { name: "Unconfirmed devices" })).toContainText(retired);
  await expect(page.getByRole("main")).not.toContainText("Next attempt");
  await checkLayout(page, "hold-device-retired");

  await page.goto("/devices/well");
  await expect(ran).toContainText(retired);
  await expect(ran).toContainText(/Sent before a hold.*Outcome unknown/);
  await expect(ran).not.toContainText(/Will retry|Skipped/);
  await checkLayout(page, "device-retired-in-stop");
});
