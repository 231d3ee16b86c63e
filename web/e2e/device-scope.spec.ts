import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";

test("an operator of one farm works with its devices, and is offered nothing else", async ({
  open,
  page,
  fakeDevices,
  dakik,
}) => {
  for (const farm of ["north", "south"]) {
    await dakik.device.createDevice({ device: { id: `${farm}-1`, labels: { farm } } });
    await fakeDevices.createJob({ deviceId: `${farm}-1`, name: `Water ${farm}` });
  }

  const { hold: theirs } = await dakik.automation.createHold({ hold: { all: true, reason: "Frost" } });
  const refused: string[] = [];
  const main = page.getByRole("main");
  const dialog = page.getByRole("dialog");
  const rows = page.locator("tbody tr");

  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));
  await open(Role.OPERATOR, "/", { farm: "north" });

  await expect(page).toHaveURL("/devices");
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText([
    "Alerts",
    "Devices",
    "Jobs",
    "Runs",
    "Holds",
    "Forecast",
    "Usage",
    "Command types",
  ]);
  await expect(page.getByRole("navigation")).toContainText("Only devices with farm=north");
  await expect(rows).toHaveText([/north-1.*On hold/]);
  await expect(main.getByRole("button")).toHaveText(["Export", "Emergency stop"]);
  await checkLayout(page, "devices-scoped");

  await page.getByRole("link", { name: "north-1" }).click();
  await expect(page.getByRole("region", { name: "Details" }).getByRole("button")).toHaveText(["Edit"]);
  await page.getByRole("button", { name: "Edit" }).click();
  await dialog.getByRole("textbox", { name: "Name" }).fill("Well");
  await expect(dialog.getByText("Labels")).toHaveCount(0);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(main.getByText("Well", { exact: true })).toBeVisible();

  await page.getByRole("link", { name: "Frost" }).click();
  await expect(page).toHaveURL(`/holds/${theirs?.id}`);
  await expect(main).toContainText("In force");
  await expect(page.getByRole("button", { name: "Release" })).toHaveCount(0);

  await page.goto("/holds");
  await page.getByRole("button", { name: "Emergency stop" }).click();
  await expect(dialog.getByRole("radio", { name: "All my devices" })).toBeChecked();
  await expect(dialog).toContainText("The stop will go to 1 device.");
  await page.getByRole("button", { name: "Stop now" }).click();
  await expect(main).toContainText("Everything within farm=north");
  await fakeDevices.answer(await fakeDevices.nextCommand());
  await expect(main).toContainText("Every device has confirmed.");
  expect(fakeDevices.received.map(({ deviceId }) => deviceId)).toEqual(["north-1"]);

  await page.goto("/holds");
  await expect(rows).toHaveText([/Emergency stop.*Release$/, /Frost.*Until released$/]);
  await page.getByRole("button", { name: "Release" }).click();
  await page.getByRole("button", { name: "Release hold" }).click();
  await expect(rows).toHaveText([/Frost/]);

  const texts = {
    "/jobs": "Water north",
    "/jobs/new": "Time zone",
    "/runs": "north-1",
    "/command-types": "PUMP_START",
    "/devices/south-1": "It does not exist",
    "/workflows": "You cannot open this page",
  };

  for (const [path, text] of Object.entries(texts)) {
    await page.goto(path);
    await expect(main).toContainText(text);
    await expect(main).not.toContainText("Water south");
  }

  expect(refused).toEqual([]);
});
