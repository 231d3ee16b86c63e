import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { addWells, dayFromNow } from "./fixtures/wells";

test("an operator shortens a well's waterings for some days, and takes that back", async ({
  open,
  dakik,
  fakeDevices,
}) => {
  await addWells(dakik);

  for (const deviceId of ["pump-1", "pump-2", "pump-3", "pump-4"]) {
    await fakeDevices.createJob({ deviceId });
  }

  const page = await open(Role.OPERATOR, "/adjustments");
  const dialog = page.getByRole("dialog");
  const create = dialog.getByRole("button", { name: "Create adjustment" });
  const row = page.getByRole("row", { name: "Autumn" });
  const labels = dialog.getByRole("combobox", { name: "Only with these labels" });

  await page.getByRole("button", { name: "New adjustment" }).click();
  await dialog.getByLabel("Name").fill("Autumn");
  await dialog.getByLabel("Percent").fill("700");
  await create.click();
  await expect(dialog.getByLabel("Percent")).toHaveAttribute("aria-invalid", "true");

  await dialog.getByLabel("Percent").fill("12,5");
  await create.click();
  await expect(dialog).toContainText("Give a whole number");

  await dialog.getByLabel("Percent").fill("%70");
  await labels.fill("well=nort");
  await expect(dialog.getByRole("status")).toContainText(/It would cover no device.*well=north/);
  await labels.fill("well=north");
  await labels.blur();
  await expect(dialog.getByRole("status")).toHaveText(/will last 42 mins\.It covers 3 devices\./);

  await dialog.getByLabel("Last day").press("1");
  await create.click();
  await expect(dialog).toContainText("This is not a whole date.");

  await dialog.getByLabel("First day").fill(dayFromNow(10));
  await dialog.getByLabel("Last day").fill(dayFromNow(9));
  await create.click();
  await expect(dialog).toContainText("The last day is before the first");

  await dialog.getByLabel("Last day").fill(dayFromNow(10));
  await checkLayout(page, "adjustment-new");
  await create.click();
  await expect(row).toContainText("70%Not yetwell=north");

  const midnight = (days: number): object => timestampFromDate(new Date(`${dayFromNow(days)}T00:00+03:00`));

  expect((await dakik.automation.listAdjustments({})).adjustments).toMatchObject([
    { percent: 70, labels: { well: "north" }, startsAt: midnight(10), until: midnight(11) },
  ]);

  await dakik.automation.createAdjustment({ adjustment: { name: "Heat", percent: 120 } });
  await expect(page.getByRole("row", { name: "Heat" })).toContainText("120%In forceAll devices");
  await checkLayout(page, "adjustments");

  await row.getByRole("button", { name: "Delete" }).click();
  await dialog.getByRole("button", { name: "Delete adjustment" }).click();
  await expect(row).toBeHidden();

  await open(Role.VIEWER, "/adjustments");
  await expect(page.getByRole("row", { name: "Heat" })).toBeVisible();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
});
