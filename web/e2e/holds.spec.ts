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

  await page.getByRole("button", { name: "Rain day" }).click();
  await page.getByRole("button", { name: "Put on hold" }).click();
  await expect(label).toHaveAccessibleDescription("Say what the hold is to cover.");
  await label.fill("zone=nort");
  await expect(dialog).toContainText("No job has this label");
  await label.blur();

  await dialog.locator("label", { hasText: "zone=north" }).click();
  await expect(dialog).toContainText("2 jobs have this label");
  await expect(dialog.getByRole("combobox", { name: "Lasts" })).toHaveAccessibleDescription(/Europe\/Istanbul/);
  await checkLayout(page, "rain-day");
  await page.getByRole("button", { name: "Put on hold" }).click();

  await expect(page.locator("tbody tr")).toHaveText([/North.*On hold/, /Stop.*Active/, /South.*Active/]);
  await checkLayout(page, "jobs-held");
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
  await expect(page.getByRole("dialog")).toContainText("The command will go to 2 devices.");
  await checkLayout(page, "emergency-stop");
  expect((await dakik.automation.listRuns({})).runs).toEqual([]);

  await page.route("**/CreateHold", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(page.getByRole("alert")).toContainText("Dakik did not answer");
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("row", { name: "In force" })).toHaveCount(1);
  await checkLayout(page, "holds");

  await fakeDevices.answer(await fakeDevices.nextCommand());
  await fakeDevices.answer(await fakeDevices.nextCommand());
  await page.goto("/runs");
  await expect(page.locator("tbody tr")).toHaveText([/Acknowledged/, /Acknowledged/]);

  const sent = fakeDevices.received.map(({ deviceId, commandType }) => `${deviceId} ${commandType}`);

  expect(sent.sort()).toEqual(["pump-1 PUMP_STOP", "pump-2 PUMP_STOP"]);
});
