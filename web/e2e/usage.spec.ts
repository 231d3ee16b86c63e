import { readFile } from "node:fs/promises";
import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { addWells, dayFromNow } from "./fixtures/wells";

test("usage is summed by device and by well, and exported", async ({ open, dakik, fakeDevices }) => {
  await addWells(dakik);

  for (const [deviceId, litres] of Object.entries({ "pump-1": 1200.5, "pump-2": 800, "pump-4": 50 })) {
    const { runId, attempt } = await fakeDevices.start(deviceId);

    await dakik.gateway.reportResults({ results: [{ runId, attempt, output: { litres } }] });
    await dakik.automation.sendCommand({ deviceId, commandType: "PUMP_STOP" });
    await fakeDevices.answer(await fakeDevices.nextCommand());
  }

  const page = await open(Role.VIEWER, `/usage?from=${dayFromNow(-1)}`);
  const litresIn = (table: string) => page.getByRole("table", { name: table }).locator("[data-label=litres]");

  await expect(litresIn("Totals")).toHaveText(["2,050.5"]);
  await expect(litresIn("By device")).toHaveText(["1,200.5", "800", "50"]);
  await expect(page.getByRole("main")).toContainText("until now, in Europe/Istanbul");
  await checkLayout(page, "usage");

  await page.getByRole("combobox", { name: "Sum by" }).click();
  await page.getByRole("option", { name: "well", exact: true }).click();
  await expect(page).toHaveURL(/group=well/);
  await expect(litresIn("By well")).toHaveText(["2,000.5", "50"]);

  const download = page.waitForEvent("download");

  await page.getByRole("button", { name: "Export" }).click();
  await page.getByRole("menuitem", { name: /semicolon/i }).click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(
    /^\uFEFFwell;.*;runs;litres\r\nnorth;PUMP_START;.*;2;2000,5\r\nsouth;PUMP_START;.*;1;50\r\n$/,
  );

  await page.getByLabel("Last day").fill(dayFromNow(-2));
  await expect(page.getByText("The last day is before the first")).toBeVisible();
  await page.getByLabel("First day").fill(dayFromNow(-2));
  await expect(page.getByText("Nothing was on in this period")).toBeVisible();

  await open(Role.VIEWER, `/usage?from=${dayFromNow(-1)}`, { well: "south" });
  await expect(litresIn("Totals")).toHaveText(["50"]);
});
