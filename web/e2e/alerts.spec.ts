import { Role } from "@dakik/client";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { checkLayout, type Dakik, expect } from "./fixtures";
import { test } from "./fixtures/devices";

const inAnHour = { delays: [{ seconds: 3600n }] };
const noWater = { code: "NO_WATER", message: "the well is <b>dry</b>" };

/** Sends a start that the device does not answer in time. Without `retry`, the run is then lost. */
async function startUnanswered(dakik: Dakik, deviceId: string, retry = {}): Promise<bigint> {
  const { run } = await dakik.automation.sendCommand({
    deviceId,
    commandType: "PUMP_START",
    commandPayload: { duration_sec: 60 },
    ackTimeout: { nanos: 100_000_000 },
    retry,
  });

  return run?.id ?? 0n;
}

test("an operator finds a failing and a silent device on the overview, and cancels their retries", async ({
  open,
  dakik,
  fakeDevices,
}) => {
  const page = await open(Role.OPERATOR, "/");
  const attention = page.getByRole("region", { name: "Needs attention" });
  const job = await fakeDevices.createJob({ deviceId: "dry-pump" });

  await dakik.automation.triggerJob({ id: job.id });
  const command = await fakeDevices.nextCommand();
  await fakeDevices.answer(command, noWater);

  const runs = { "dry-pump": command.runId, "deaf-pump": await startUnanswered(dakik, "deaf-pump", inAnHour) };

  await expect(attention).toContainText("2 failing devices");
  await expect(attention).toContainText("dry-pump NO_WATER PUMP_START: the well is <b>dry</b>");
  await expect(attention).toContainText("deaf-pump ACK_TIMEOUT");
  await expect(attention.getByRole("button", { name: "Acknowledge" })).toHaveCount(0);
  await expect(page.getByRole("navigation").getByRole("link", { name: "Alerts" })).toHaveText("Alerts1");
  await checkLayout(page, "overview-failing");

  for (const [name, id] of Object.entries(runs)) {
    await expect(attention.getByRole("link", { name, exact: true })).toHaveAttribute("href", `/runs/${id}`);
    await attention.getByRole("button", { name: `Cancel retries for ${name}` }).click();
    await expect(page.getByRole("dialog")).toContainText(name);
    await page.getByRole("button", { name: "Cancel run" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();

    expect((await dakik.automation.getRun({ id })).run).toMatchObject({
      status: RunStatus.FAILED,
      errorCode: "CANCELLED",
    });
  }

  await expect(page.getByText("failing device")).toHaveCount(0);
  expect((await dakik.admin.listAlerts({})).alerts).toEqual([]);
});

test("an acknowledgement covers only the lost runs that were shown, and is kept in the history", async ({
  open,
  dakik,
  fakeDevices: _gateway,
}) => {
  await startUnanswered(dakik, "pump-1");

  const page = await open(Role.OPERATOR, "/");
  const main = page.getByRole("main");
  const dialog = page.getByRole("dialog");

  await main.getByRole("button", { name: "Acknowledge" }).click();
  await expect(dialog).toContainText("1 lost run: pump-1");
  await startUnanswered(dakik, "pump-2");
  await expect(main).toContainText("2 lost runs");
  await dialog.getByRole("button", { name: "Acknowledge" }).click();
  await expect(page.getByText("More was added since")).toBeVisible();

  await main.getByRole("link", { name: "1 lost run: pump-2" }).click();
  await page.getByRole("radio", { name: "Open" }).press("ArrowLeft");
  await expect(page.locator("tbody tr")).toHaveText([/pump-2.*Open/, /pump-1.*Acknowledged by operator/]);
  await checkLayout(page, "alert");
  await main.getByRole("button", { name: "Acknowledge" }).click();
  await dialog.getByRole("button", { name: "Acknowledge" }).click();
  await expect(dialog).toBeHidden();

  await main.getByRole("link", { name: "Alerts" }).click();
  await expect(main).toContainText("No alert is open");
  await page.getByRole("radio", { name: "Open" }).press("ArrowRight");
  await expect(page).toHaveURL("/alerts?state=RESOLVED");
  await expect(main.getByRole("listitem")).toHaveText([/2 lost runs.*Acknowledged by operator/]);
  await checkLayout(page, "alerts-history");

  await page.goto("/alerts?state=RESOLVED&kind=MAIL");
  await expect(main).toContainText("Nothing matches these filters");
});

test("an operator of one farm meets its alerts on arrival, and no others", async ({
  open,
  dakik,
  fakeDevices: _gateway,
}) => {
  for (const farm of ["north", "south"]) {
    await dakik.device.createDevice({ device: { id: `${farm}-1`, labels: { farm } } });
    await startUnanswered(dakik, `${farm}-1`, inAnHour);
  }

  await expect.poll(async () => (await dakik.admin.listAlerts({})).alerts[0]?.count).toBe(2);

  const page = await open(Role.OPERATOR, "/", { farm: "north" });
  const main = page.getByRole("main");

  await expect(main).toContainText("1 open alert · 1 failing device: north-1");
  await checkLayout(page, "alerts-banner");
  await main.getByRole("link", { name: "1 open alert" }).click();
  await main.getByRole("link", { name: "1 failing device" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/north-1.*Cancel retries/]);
  await expect(main).not.toContainText("south");

  await main.getByRole("button", { name: "Cancel retries for north-1" }).click();
  await page.getByRole("button", { name: "Cancel run" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/north-1.*Resolved/]);
  expect((await dakik.admin.listAlerts({})).alerts).toMatchObject([{ examples: [{ deviceId: "south-1" }] }]);
});
