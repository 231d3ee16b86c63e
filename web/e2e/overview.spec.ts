import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { encodePayload, PumpStartSchema, Role } from "@dakik/client";
import { GetStatusResponseSchema } from "@dakik/client/admin/v1/admin_service";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect, test } from "./fixtures";

test("a new installation is told what to do first, and then that all is well", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/");

  await expect(page.getByRole("link", { name: "Schedule a job" })).toHaveAttribute("href", "/jobs/new");
  await expect(page.getByRole("region", { name: "Today's mail" })).toContainText("switched off");
  await expect(page.getByRole("region", { name: "Leader" })).toContainText("Keeping the clock");
  await checkLayout(page, "overview-new");

  await dakik.automation.createJob({
    job: { deviceId: "pump-1", scheduleType: ScheduleType.INTERVAL, scheduleExpr: "1d", commandType: "PUMP_STOP" },
  });

  await expect(page.getByText("Nothing needs attention")).toBeVisible();
  await expect(page.getByRole("group", { name: "Dispatch success" })).toContainText("No data");
  await checkLayout(page, "overview-calm");
});

test("a role is shown, and asks for, only what it may read", async ({ open, page }) => {
  const refused: string[] = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  await open(Role.OPERATOR, "/");
  await expect(page.getByRole("region", { name: "nothing to do yet" }).getByRole("link")).toHaveText([
    "Add your devices",
    "Schedule a job",
  ]);
  await expect(page.getByRole("region", { name: "Today's mail" })).toBeHidden();

  await open(Role.VIEWER, "/");
  await expect(page.getByText("Once an operator has created a job")).toBeVisible();
  await expect(page.getByText("The daily mail is switched off.")).toBeVisible();
  expect(refused).toEqual([]);
});

test("what goes wrong appears by itself, and links to where it is dealt with", async ({ open, dakik }) => {
  const page = await open(Role.VIEWER, "/");
  const link = (name: string) => page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name });

  const { run } = await dakik.automation.sendCommand({
    deviceId: "deaf-pump",
    ...encodePayload(PumpStartSchema, { durationSec: 60 }),
    ackTimeout: { nanos: 100_000_000 },
    retry: {},
  });

  const steps = [{ name: "sign", action: { case: "wait", value: { signal: "approval" } } } as const];
  await dakik.workflow.applyWorkflow({ workflow: { name: "purchase", holdOnFailure: true, steps } });
  const { execution: waiting } = await dakik.workflow.startExecution({ workflow: "purchase" });
  const { execution: rejected } = await dakik.workflow.startExecution({ workflow: "purchase" });
  await dakik.workflow.signalExecution({ id: rejected?.id, signal: "approval", reject: true });
  await dakik.device.createDevice({ device: { id: "pump-2" } });
  const { hold } = await dakik.automation.createHold({ hold: { deviceIds: ["pump-2"], reason: "<b>rain</b>" } });

  await expect(link("1 run has an unknown outcome")).toBeVisible();
  await expect(link("deaf-pump")).toHaveAttribute("href", `/runs/${run?.id}`);
  await expect(link("1 run failed")).toHaveAttribute("href", "/runs?status=failed");
  await expect(link("Dispatch success misses its target")).toBeVisible();
  await expect(link("1 execution is held")).toHaveAttribute("href", "/executions?status=HELD");
  await expect(link("1 execution awaits")).toBeVisible();
  await expect(link(`purchase #${waiting?.id}`)).toHaveAttribute("href", `/executions/${waiting?.id}`);
  await expect(page.getByText("<b>rain</b>")).toBeVisible();
  await expect(page.getByRole("group", { name: "Dispatch success" })).toContainText("0%Missed");
  await expect(page.getByRole("figure", { name: "Runs" })).toBeVisible();
  await checkLayout(page, "overview-trouble");

  await page.getByRole("radio", { name: "Last hour" }).press("ArrowRight");
  await expect(page).toHaveURL("/?range=day");

  await dakik.automation.releaseHold({ id: hold?.id });
  await expect(link("hold is in force")).toBeHidden();

  // A search for failed runs can be long, so it waits for the next failure.
  const searches: string[] = [];
  page.on("request", (request) => request.url().endsWith("AutomationService/ListRuns") && searches.push(request.url()));
  await page.waitForResponse(/GetStatus/);
  await page.waitForResponse(/GetStatus/);
  expect(searches).toEqual([]);
});

test("a missing leader is told, and all is not called well while a list fails", async ({ open, page, dakik }) => {
  await dakik.automation.sendCommand({ deviceId: "pump-1", commandType: "PUMP_STOP" });
  await page.route(/ListHolds/, (route) => route.abort());
  await open(Role.ADMIN, "/");

  await expect(page.getByRole("region", { name: "Needs attention" })).toContainText("This could not be loaded");
  await page.unroute(/ListHolds/);
  await expect(page.getByText("Nothing needs attention")).toBeVisible();

  // A lone replica always leads, so its answer is edited.
  await page.route(/GetStatus/, async (route) => {
    const response = await route.fetch();
    const status = fromBinary(GetStatusResponseSchema, await response.body());
    const body = Buffer.from(toBinary(GetStatusResponseSchema, { ...status, leader: undefined }));

    await route.fulfill({ contentType: "application/proto", body });
  });

  await expect(page.getByRole("link", { name: "No replica keeps the clock" })).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
});

const withBrokenBroker = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  flags: async ({}, use) => {
    const broker = createServer((line) => line.destroy()).listen(0, "127.0.0.1");
    await once(broker, "listening");

    await use([`--mqtt-url=mqtt://127.0.0.1:${(broker.address() as AddressInfo).port}`]);
    broker.close();
  },
});

withBrokenBroker("a broker that hangs up is shown as down", async ({ open }) => {
  const page = await open(Role.VIEWER, "/");

  await expect(page.getByRole("link", { name: "Results cannot be read from MQTT" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Brokers" })).toContainText("Down");
  await checkLayout(page, "overview-broker");
});
