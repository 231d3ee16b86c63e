import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";
import { apply, billingYaml, completeTasks, pollTask, start } from "./fixtures/workflows";

const garden = `
name: garden
description: <img src=x onerror=alert(1)> waters the <b>garden</b>
schedules:
  - {schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 6 29 2 *", timezone: Europe/Istanbul, input: {well: 40001A}}
steps:
  - name: check-soil
    task: {handler: read-moisture}
    retry: {delays: [2s, 4s], non_retryable_codes: [NO_SENSOR]}
    timeout: 30s
  - name: confirm
    when: outputs["check-soil"].moisture > 40
    wait: {signal: go-ahead}
    timeout: 7200s
  - name: open-valve
    command: {device_id: "\${input.well}", command_type: VALVE_OPEN, command_payload: {valve: 1, duration_sec: 1800}}
    compensate:
      command: {device_id: "\${input.well}", command_type: VALVE_CLOSE, command_payload: {valve: 1}}
  - {name: soak, sleep: 1200s}
`;

test("a viewer reads a workflow's steps and schedules, and is offered no change", async ({ open, dakik }) => {
  const page = await open(Role.VIEWER, "/workflows");

  await expect(page.getByText("There are no workflows yet")).toBeVisible();
  await apply(dakik, garden);
  await apply(dakik, await billingYaml());
  await start(dakik, "garden");

  await expect(page.getByRole("row", { name: "garden" })).toContainText("<img src=x onerror=alert(1)>");
  await expect(page.getByRole("row", { name: "garden" })).toContainText("Running");
  await checkLayout(page, "workflows");
  await page.getByRole("link", { name: "garden" }).click();

  const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");

  await expect(steps).toHaveText([
    /read-moisture.*3 attempts; retries after 2 secs, 4 secs.*Timeout 30 secs.*NO_SENSOR/,
    /Only if outputs.*go-ahead.*No retries.*Timeout 2 hrs/,
    /VALVE_OPEN.*4 attempts.*No timeout.*Undo.*VALVE_CLOSE/,
    /Sleep 20 mins/,
  ]);
  await checkLayout(page, "workflow-steps");

  await page.getByRole("tab", { name: "Schedules" }).click();
  await expect(page.getByText(/29 Feb \d+, 06:00:00/)).toHaveCount(4);
  await expect(page.getByRole("main").getByRole("button", { name: /Start|Pause|Resume/ })).toHaveCount(0);
  await checkLayout(page, "workflow-schedules");
});

test("any two versions can be compared", async ({ open, dakik }) => {
  const second = garden.replace("[2s, 4s]", "[2s, 4s, 8s]");

  for (const definition of [garden, second, second.replace("name: soak, sleep: 1200s", "name: rest, sleep: 60s")]) {
    await apply(dakik, definition);
  }

  const page = await open(Role.VIEWER, "/workflows/garden?tab=versions");
  const comparison = page.getByRole("region", { name: "Compare versions" });

  await expect(comparison.getByRole("heading", { level: 3 })).toHaveText(["Order of steps", "Step rest", "Step soak"]);

  await comparison.getByRole("combobox", { name: "From" }).click();
  await page.getByRole("option", { name: "Version 1" }).click();
  await expect(page).toHaveURL(/from=1/);
  await expect(comparison.locator("ins")).toHaveText([/- rest/, /- 8s/, /sleep: 60s/]);
  await expect(comparison.locator("del")).toHaveText([/- soak/, /sleep: 1200s/]);
  await checkLayout(page, "workflow-versions");

  await page.getByRole("link", { name: "Version 1" }).click();
  await expect(page.getByText("4. soak")).toBeVisible();
});

test("starting asks first, and a refused input is kept", async ({ open, dakik }) => {
  await apply(dakik, garden);

  const page = await open(Role.OPERATOR, "/workflows/garden");
  const input = page.getByRole("textbox", { name: "Input" });
  const deep = `${'{"a":'.repeat(40)}1${"}".repeat(40)}`;

  await page.getByRole("button", { name: "Start an execution" }).click();
  await expect(page.getByRole("dialog")).toContainText("VALVE_OPEN");

  for (const [typed, complaint] of [
    [deep, /levels deep/],
    ["{well: 7}", /not valid JSON/],
  ] as const) {
    await input.fill(typed);
    await page.getByRole("button", { name: "Start now" }).click();
    await expect(input).toHaveAccessibleDescription(complaint);
    await expect(input).toHaveValue(typed);
  }

  await checkLayout(page, "workflow-start");
  await input.fill('{"well": "7"}');
  await expect(page.getByRole("dialog")).toContainText("VALVE_OPEN → 7");
  await page.getByRole("button", { name: "Start now" }).click();

  await expect(page.getByRole("heading", { name: "garden #1" })).toBeVisible();
  expect((await pollTask(dakik, "read-moisture")).input).toEqual({ well: "7" });
  expect((await dakik.workflow.listExecutions({})).executions).toHaveLength(1);
});

test("occurrences that a pause passes over are listed while it lasts", async ({ open, dakik }) => {
  await apply(
    dakik,
    `{name: tick, schedules: [{schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 1s}], steps: [{name: a, sleep: 0s}]}`,
  );

  const page = await open(Role.OPERATOR, "/workflows/tick?tab=schedules");

  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await page.getByRole("button", { name: "Pause workflow" }).click();
  await expect(page.getByRole("table", { name: "Missed occurrences" })).toContainText("Newer ones fell due");
  await checkLayout(page, "workflow-missed");

  await page.getByRole("button", { name: "Resume", exact: true }).click();
  expect((await dakik.workflow.getWorkflow({ workflow: "tick" })).state?.paused).toBe(true);
  await page.getByRole("button", { name: "Resume workflow" }).click();
  await expect(page.getByText("Active", { exact: true })).toBeVisible();
});

test("statistics count each step, and the costs agree with the server's", async ({ open, dakik }) => {
  await apply(dakik, await billingYaml());

  for (const failures of [0, 1]) {
    await start(dakik, "billing");
    await completeTasks(dakik, ["validate-reading", "compute-consumption", "apply-tariff"]);
    await completeTasks(dakik, Array(failures).fill("write-invoice"), { error: { code: "BUSY" } });
    await completeTasks(dakik, ["write-invoice", "send-notice"]);
  }

  const page = await open(Role.VIEWER, "/workflows/billing?tab=statistics");
  const cells = (name: string) => page.getByRole("row", { name }).getByRole("cell");

  await expect(cells("write-invoice")).toHaveText(["write-invoice", "2", "3", "1", "1.50", /./]);
  await page.getByLabel("Price of a transition").fill("0.1");

  const prices = { perTimeUnit: 1, perTransition: 0.1, waitMultiplier: 5 };
  const { cost } = await dakik.workflow.getWorkflowStats({ workflow: "billing", prices });
  const shown = async (column: number) =>
    Number((await cells("5 times as long").nth(column).innerText()).replace(",", ""));

  await expect.poll(() => shown(2)).toBeCloseTo(cost?.orchestrated ?? 0, 1);
  expect(await shown(1)).toBeCloseTo(cost?.inFunction ?? 0, 1);
  await expect(page.getByText("Break-even")).toBeVisible();
  await checkLayout(page, "workflow-statistics");
});

test("schedules by the sun and by a rule are told in words, with their next times", async ({ open, dakik }) => {
  await apply(
    dakik,
    `name: season
schedules:
  - {schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: "sunrise-30m * * THU", timezone: Europe/Istanbul, location: {latitude: 37.87, longitude: 32.48}}
  - {schedule_type: SCHEDULE_TYPE_RRULE, schedule_expr: "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0", valid_from: "2090-03-20T00:00:00Z"}
steps: [{name: a, sleep: 0s}]`,
  );

  const page = await open(Role.VIEWER, "/workflows/season?tab=schedules");
  const main = page.getByRole("main");

  await expect(main).toContainText(/Every Thursday, 30 mins before sunrise.*37\.87, 32\.48Next occurrences/);
  await expect(main).toContainText(/Every 3 days at 05:00.*20 Mar 2090, 05:00:00.*23 Mar 2090.*26 Mar 2090/);
  await checkLayout(page, "workflow-season");
});
