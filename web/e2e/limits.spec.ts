import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { addWells } from "./fixtures/wells";

test("an operator sets, changes and deletes a well's limit", async ({ open, dakik, fakeDevices }) => {
  await addWells(dakik);

  const page = await open(Role.OPERATOR, "/limits");
  const dialog = page.getByRole("dialog");
  const row = page.getByRole("row", { name: "Two pumps for each well" });

  await page.getByRole("button", { name: "New limit" }).click();
  await dialog.getByRole("button", { name: "Two pumps for each well" }).click();
  await expect(dialog.getByRole("status")).toContainText("For each well: at most 2 on at once.");
  await expect(dialog.getByRole("status")).toContainText("4 devices in 2 groups");
  await expect(dialog.getByRole("status")).toContainText("1 device lacks the label “well”, and is not limited.");
  await checkLayout(page, "limit-new");
  await dialog.getByRole("button", { name: "Create limit" }).click();
  await expect(row).toContainText("1 device lacks the label");

  await fakeDevices.answer(await fakeDevices.start("pump-1"));
  await fakeDevices.answer(await fakeDevices.start("pump-2"));
  await dakik.automation.sendCommand({
    deviceId: "pump-3",
    commandType: "PUMP_START",
    commandPayload: { duration_sec: 60 },
  });
  await expect(row.locator("[data-label='On now']")).toHaveText("2");
  await expect(row.locator("[data-label=Waiting]")).toHaveText("1");
  await checkLayout(page, "limits");

  await row.getByRole("button", { name: "Edit" }).click();
  await dialog.getByLabel("Seconds between starts").fill("1,5");
  await dialog.getByRole("combobox", { name: "What counts" }).click();
  await page.getByRole("option", { name: "Everything that is on" }).click();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(row).toContainText("between starts");
  expect((await dakik.automation.listLimits({})).limits).toMatchObject([
    { groupBy: "well", maxActive: 2, commandType: "", minStartGap: { seconds: 1n, nanos: 500_000_000 } },
  ]);

  await row.getByRole("button", { name: "Delete" }).click();
  await expect(dialog).toContainText("1 run is waiting for it");
  await dialog.getByRole("button", { name: "Delete limit" }).click();
  await expect(page.getByText("There are no limits")).toBeVisible();
  expect((await fakeDevices.nextCommand()).deviceId).toBe("pump-3");

  await open(Role.ADMIN, "/audit");
  await page.getByRole("link", { name: "limits/1" }).first().click();
  await expect(page.getByRole("row")).toHaveText([/Action/, /Limit deleted/, /Limit changed/, /Limit created/]);
});

test("the form refuses what would mean something else, and another's change", async ({ open, dakik }) => {
  await addWells(dakik);
  await dakik.automation.createLimit({ limit: { name: "Zones", perDevice: true, maxActive: 1 } });

  const page = await open(Role.OPERATOR, "/limits");
  const dialog = page.getByRole("dialog");
  const create = dialog.getByRole("button", { name: "Create limit" });

  await page.getByRole("button", { name: "New limit" }).click();
  await dialog.getByLabel("At most on at once").fill("0");
  await create.click();
  await expect(dialog).toContainText("Name a label");
  await expect(dialog).toContainText("To stop everything, use a hold.");

  await dialog.getByRole("textbox", { name: "Name" }).fill("Zones");
  await dialog.getByRole("button", { name: "10 seconds between starts" }).click();
  await dialog.getByRole("combobox", { name: "Only devices with these labels" }).fill("well=nort");
  await expect(dialog.getByRole("status")).toContainText("It covers no device");
  await create.click();
  await expect(dialog).toContainText(/already|taken/);

  await dialog.getByRole("button", { name: "Go back" }).click();
  await page.getByRole("button", { name: "Edit Zones" }).click();
  await dakik.automation.updateLimit({ limit: { name: "Zones", maxActive: 3 } });
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog).toContainText("Someone else changed this");
  expect((await dakik.automation.listLimits({})).limits).toMatchObject([{ maxActive: 3 }]);
});

test("a viewer only reads limits, and somebody limited to some devices has none", async ({ open, dakik, page }) => {
  const entries = page.getByRole("navigation").getByRole("link", { name: /Forecast|Limits|Adjustments|Usage/ });

  await dakik.automation.createLimit({ limit: { name: "Zones", perDevice: true, maxActive: 1 } });
  await open(Role.VIEWER, "/limits");
  await expect(page.getByRole("row", { name: "Zones" })).toContainText("On each device: at most 1 on at once.");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await expect(entries).toHaveText(["Forecast", "Limits", "Adjustments", "Usage"]);

  await open(Role.OPERATOR, "/limits", { well: "north" });
  await expect(page.getByRole("heading", { name: "You cannot open this page" })).toBeVisible();
  await expect(entries).toHaveText(["Forecast", "Usage"]);
});
