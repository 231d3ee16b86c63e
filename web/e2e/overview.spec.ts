import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { encodePayload, PumpStartSchema, Role } from "@dakik/client";
import { GetStatusResponseSchema } from "@dakik/client/admin/v1/admin_service";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { checkLayout, expect, test } from "./fixtures";
import { completeTasks } from "./fixtures/workflows";

const dailyStop = {
  deviceId: "pump-1",
  scheduleType: ScheduleType.INTERVAL,
  scheduleExpr: "1d",
  commandType: "PUMP_STOP",
};

test("a new installation is told what to do first, and then that all is well", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/");

  await expect(page.getByRole("link", { name: "Schedule a job" })).toHaveAttribute("href", "/jobs/new");
  await expect(page.getByRole("region", { name: "Today's mail" })).toContainText("switched off");
  await expect(page.getByRole("region", { name: "Leader" })).toContainText("Keeping the clock");
  await checkLayout(page, "overview-new");

  await dakik.automation.createJob({ job: dailyStop });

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

  const steps = [{ name: "charge", action: { case: "task", value: { handler: "charge" } } } as const];
  await dakik.workflow.applyWorkflow({ workflow: { name: "billing", steps } });
  const { execution: failed } = await dakik.workflow.startExecution({ workflow: "billing" });
  await completeTasks(dakik, ["charge"], { error: { code: "CARD_DECLINED", permanent: true } });
  await dakik.device.createDevice({ device: { id: "pump-2" } });
  const { hold } = await dakik.automation.createHold({ hold: { deviceIds: ["pump-2"], reason: "<b>rain</b>" } });

  await expect(link("1 lost run: deaf-pump")).toHaveAttribute("href", /^\/alerts\/\d+$/);
  await expect(link("deaf-pump").last()).toHaveAttribute("href", `/runs/${run?.id}`);
  await expect(link("1 failed execution of billing")).toBeVisible();
  await expect(link(`#${failed?.id}`).last()).toHaveAttribute("href", `/executions/${failed?.id}`);
  await expect(link("Go to the executions")).toHaveAttribute(
    "href",
    "/executions?workflow=billing&code=CARD_DECLINED&status=FAILED",
  );
  await expect(link("Dispatch success misses its target")).toHaveAttribute("href", "/runs?status=failed");
  await expect(page.getByRole("button", { name: "Acknowledge" })).toHaveCount(0);
  await expect(page.getByText("<b>rain</b>")).toBeVisible();
  await expect(page.getByRole("group", { name: "Dispatch success" })).toContainText("0%Missed");
  await expect(page.getByRole("figure", { name: "Runs" })).toBeVisible();
  await checkLayout(page, "overview-trouble");

  await page.getByRole("radio", { name: "Last hour" }).press("ArrowRight");
  await expect(page).toHaveURL("/?range=day");

  await dakik.automation.releaseHold({ id: hold?.id });
  await expect(link("hold is in force")).toBeHidden();
});

test("a missing leader is told, and all is not called well while the alerts cannot be read", async ({
  open,
  page,
  dakik,
}) => {
  const calm = page.getByText("Nothing needs attention");

  await dakik.automation.createJob({ job: dailyStop });
  await page.route(/ListAlerts/, (route) => route.abort());
  await open(Role.ADMIN, "/");

  await expect(page.getByRole("region", { name: "Needs attention" })).toContainText("This could not be loaded");
  await page.unroute(/ListAlerts/);
  await expect(calm).toBeVisible();
  await page.route(/ListAlerts/, (route) => route.abort());
  await expect(page.getByText("This may be out of date.")).toBeVisible();
  await expect(calm).toBeHidden();
  await page.unroute(/ListAlerts/);

  // A lone replica always leads, so its answer is edited.
  await page.route(/GetStatus/, async (route) => {
    const response = await route.fetch();
    const status = fromBinary(GetStatusResponseSchema, await response.body());
    const body = Buffer.from(toBinary(GetStatusResponseSchema, { ...status, leader: undefined }));

    await route.fulfill({ contentType: "application/proto", body });
  });

  await expect(page.getByRole("link", { name: "No replica keeps the clock" })).toBeVisible();
  await expect(calm).toBeHidden();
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

  await expect(page.getByRole("link", { name: /failing connections? to .*mqtt/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Brokers" })).toContainText("Down");
  await checkLayout(page, "overview-broker");
});
