import { Role } from "@dakik/client";
import type { Page } from "@playwright/test";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { chooseFile, downloadedText, exportCsv } from "./fixtures/files";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();

async function choose(page: Page, name: string, option: string): Promise<void> {
  await page.getByRole("combobox", { name }).click();
  await page.getByRole("option", { name: option, exact: true }).click();
}

test("the list tells what is on from what may be, and finds who is silent", async ({ open, fakeDevices, dakik }) => {
  await dakik.device.createDevice({
    device: { id: "idle", name: "Orchard", address: "imei-7", labels: { farm: "north" } },
  });
  await dakik.device.createDevice({ device: { id: "old", retired: true } });
  await fakeDevices.answer(await fakeDevices.start("sure"));
  await fakeDevices.start("unsure");

  const page = await open(Role.VIEWER, "/devices");
  const rows = page.locator("tbody tr");

  await expect(rows).toHaveText([
    /idle Orchard.*imei-7.*Never.*In service/,
    /old.*Retired/,
    /sure OnStart the pump.*(now|ago)/,
    /unsure May be onStart the pump.*Never/,
  ]);
  await checkLayout(page, "devices");

  await choose(page, "Silent for at least", "1 hr");
  await expect(rows).toHaveText([/idle/, /unsure/]);
  await choose(page, "Status", "On, or may be");
  await page.reload();
  await expect(rows).toHaveText([/unsure/]);
  await press(page, "Clear filters");

  await page.getByRole("link", { name: "farm=north" }).click();
  await expect(rows).toHaveText([/idle/]);
  await press(page, "Clear filters");
  await page.getByRole("searchbox", { name: "Search" }).fill("SURE");
  await expect(rows).toHaveText([/^sure/, /^unsure/]);

  await page.getByRole("link", { name: "unsure" }).click();
  await expect(page.getByRole("region", { name: "What is on" })).toContainText(/May be on.*has not acknowledged/);
  await checkLayout(page, "device-may-be-on");
});

test("a device is added, edited beside somebody else, given a new address and retired", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  await dakik.device.createDevice({ device: { id: "other", address: "imei-1" } });

  const page = await open(Role.OPERATOR, "/devices");
  const dialog = page.getByRole("dialog");
  const field = (name: string) => dialog.getByRole("textbox", { name });
  const stored = async () => (await dakik.device.getDevice({ id: "import" })).device;

  // The id is also the start of the import's path.
  await press(page, "Add a device");
  await field("Id").fill("import");
  await field("Location").fill("37,87");
  await press(page, "Add device");
  await expect(field("Location")).toHaveAccessibleDescription(/Give two numbers/);
  await field("Location").fill("37,87 32,49");
  await dialog.getByRole("combobox", { name: "Time zone" }).fill("Europe/Istanbul");
  await field("Labels").fill("farm=north, well=w07");
  await field("Name").fill("North");
  await field("Alert when not heard from for").fill("1h30m");
  await checkLayout(page, "device-new");
  await press(page, "Add device");
  await expect(page).toHaveURL("/devices/import");
  expect(await stored()).toMatchObject({
    name: "North",
    labels: { farm: "north", well: "w07" },
    timezone: "Europe/Istanbul",
    location: { latitude: 37.87, longitude: 32.49 },
    maxSilence: { seconds: 5400n },
  });
  await expect(page.getByRole("region", { name: "Details" })).toContainText("1 hr 30 mins");

  await press(page, "Edit");
  await field("Location").clear();
  await field("Alert when not heard from for").clear();
  await dakik.device.updateDevice({ device: { id: "import", name: "Theirs" } });
  await press(page, "Save");
  await press(page, "Bring in their changes");
  await expect(field("Name")).toHaveValue("Theirs");
  await press(page, "Save");
  await expect(dialog).toBeHidden();
  expect((await stored())?.name).toBe("Theirs");
  expect((await stored())?.location).toBeUndefined();
  expect((await stored())?.maxSilence).toBeUndefined();

  await press(page, "Replace the address");
  await field("Address").fill("imei-1");
  await press(page, "Replace address");
  await expect(dialog).toContainText("Another device has this address.");
  await field("Address").fill("imei-2");
  await press(page, "Replace address");
  await expect(dialog).toBeHidden();

  const start = await fakeDevices.start("import");

  expect(start.address).toBe("imei-2");
  await fakeDevices.answer(start);
  await press(page, "Retire");
  await expect(dialog).toContainText(/Stop it first.*Start the pump/);
  await checkLayout(page, "device-retire");
  await press(page, "Retire device");
  await expect(page.getByRole("button", { name: "Send a command" })).toBeHidden();

  await dakik.automation.sendCommand({ deviceId: "import", commandType: "RESTART" });
  await expect(page.getByRole("list", { name: "Ran" })).toContainText("Device retired");
  await press(page, "Put back in service");
  await dialog.getByRole("button", { name: "Put back in service" }).click();
  await expect(page.getByRole("button", { name: "Send a command" })).toBeVisible();
});

test("the jobs of a retired device do not say that they are active", async ({ open, fakeDevices, dakik }) => {
  await fakeDevices.createJob({ deviceId: "new", name: "Orchard" });
  await fakeDevices.createJob({ deviceId: "old", name: "Vineyard" });
  await dakik.device.updateDevice({ device: { id: "old", retired: true }, updateMask: { paths: ["retired"] } });

  const page = await open(Role.VIEWER, "/jobs");
  const main = page.getByRole("main");

  await expect(page.locator("tbody tr")).toHaveText([/Orchard.*Active/, /Vineyard.*Device retired/]);
  await checkLayout(page, "jobs-device-retired");

  await page.getByRole("link", { name: "Vineyard" }).click();
  await expect(page.getByRole("region", { name: "Next times" })).toContainText("Nothing is sent");
  await expect(main).toContainText("Device retired");

  await page.getByRole("link", { name: "old", exact: true }).click();
  await expect(page.locator("tbody tr")).toHaveText([/Vineyard.*Device retired/]);
  await dakik.device.updateDevice({ device: { id: "old" }, updateMask: { paths: ["retired"] } });
  await expect(page.locator("tbody tr")).toHaveText([/Vineyard.*Active/]);
});

test("devices come from a spreadsheet once it is mended, and go out and in again unchanged", async ({
  open,
  dakik,
}) => {
  await dakik.device.createDevice({ device: { id: "pump-1", name: "Old" } });

  const page = await open(Role.OPERATOR, "/devices");
  const plan = page.getByRole("region", { name: "What the file would do" });
  const file = (id: string) => `Cihaz;Ad;Well\npump-1;Işıklı;w07\n${id};Şeftali;w08\n`;

  await page.getByRole("link", { name: "Import" }).click();
  await chooseFile(page, "devices.csv", file("pump-1"));
  await expect(page.getByRole("list", { name: "The file cannot be imported" })).toContainText("Row 3");
  await checkLayout(page, "import-devices-faults");

  await chooseFile(page, "devices.csv", file("pump-2"));
  await expect(plan).toContainText(/New devices1Changed devices1.*Old → Işıklı/);
  await checkLayout(page, "import-devices");
  await press(page, "Import…");
  await press(page, "Import devices");
  await expect(page).toHaveURL("/devices");
  await expect(page.locator("tbody tr")).toHaveText([/pump-1 Işıklı.*well=w07/, /pump-2 Şeftali.*well=w08/]);

  await page.getByRole("link", { name: "well=w08" }).click();
  await expect(page).toHaveURL(/w08/);
  const exported = await exportCsv(page, "semicolons");

  expect(exported.trim().split("\r\n").slice(1)).toEqual([expect.stringMatching(/^pump-2;/)]);
  await page.getByRole("link", { name: "Import" }).click();
  await chooseFile(page, "export.csv", exported);
  await expect(plan).toContainText("would change nothing");
});

test("the server reads every column of the sample file, in both languages", async ({ open }) => {
  const page = await open(Role.OPERATOR, "/devices/import/file");
  const english = await downloadedText(page.getByRole("button", { name: "Download a sample" }));

  await press(page, "Türkçe");
  const turkish = await downloadedText(page.getByRole("button", { name: "Örnek dosyayı indir" }));

  await press(page, "English");

  for (const [id, sample] of Object.entries({ "sample-pump": english, "ornek-pompa": turkish })) {
    await chooseFile(page, `${id}.csv`, sample);
    await expect(page.getByRole("table", { name: "New devices" })).toContainText(new RegExp(`${id}.*37.87`));
    await expect(page.getByText("Every column of the file is read.")).toBeVisible();
  }
});

test("retiring and a new address both warn first of a stop that is unanswered", async ({ open, dakik }) => {
  await dakik.device.createDevice({ device: { id: "well" } });
  await dakik.automation.createHold({ hold: { all: true, stop: true, commandType: "PUMP_STOP", reason: "Leak" } });

  const page = await open(Role.OPERATOR, "/devices/well");
  const dialog = page.getByRole("dialog");

  await press(page, "Replace the address");
  await expect(dialog).toContainText("The old controller may still be running");
  await page.keyboard.press("Escape");
  await press(page, "Retire");
  await expect(dialog).toContainText("It has not confirmed a hold's command, and may still be on");
});
