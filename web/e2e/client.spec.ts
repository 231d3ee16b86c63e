import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Role } from "@dakik/client";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { test as base, expect } from "@playwright/test";
import { build, preview } from "vite";
import { run, withProject } from "./consumer/project";
import { type SlowGateway, startSlowGateway } from "./consumer/slowGateway";
import { type Dakik, withDakik } from "./fixtures/server";

// These tests do without the fixtures' page, which fails on the errors that a refused origin logs.
const test = base.extend<{ site: string }, { project: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  project: [({}, use) => withProject(use), { scope: "worker", timeout: 300_000 }],

  site: async ({ project }, use) => {
    const config = { root: project, logLevel: "error", build: { outDir: "site" } } as const;

    await writeFile(join(project, "index.html"), '<script type="module" src="./page.ts"></script>');
    await build(config);

    const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
    await use(new URL(server.resolvedUrls?.local[0] ?? "").origin);
    await server.close();
  },
});

test("the examples run in Node from the packed client", ({ project }) =>
  withDakik([], async (dakik) => {
    const as = async (role: Role) => ({ DAKIK_URL: dakik.url, DAKIK_API_KEY: (await dakik.newKey(role)).secret });
    const gateway = spawn(process.execPath, ["dist/gateway.js"], { cwd: project, env: await as(Role.GATEWAY) });

    let acted = "";
    gateway.stdout.on("data", (text) => {
      acted += text;
    });

    try {
      const printed = await run(project, "node", ["dist/schedule.js"], await as(Role.OPERATOR));

      expect(printed).toMatch(/^Refused, .*command_payload\.duration_sec .*\nCreated job \d+\nRun \d+ is ACKED/);
      await expect.poll(() => acted).toBe("example-pump pumps for 120 s\n");

      const { run: restart } = await dakik.automation.sendCommand({ deviceId: "example-pump", commandType: "RESTART" });
      await expect
        .poll(async () => (await dakik.automation.getRun({ id: restart?.id })).run?.errorCode)
        .toBe("UNREADABLE_COMMAND");
    } finally {
      gateway.kill();
    }
  }));

test.describe("the example gateway, told to stop during a start,", () => {
  const deviceId = "example-pump";
  const start = { deviceId, commandType: "PUMP_START", commandPayload: { duration_sec: 600 } };
  const started = "example-pump pumps for 600 s";
  const stopped = "example-pump stops";

  function withGateways(project: string, use: (dakik: Dakik, startCopy: () => Promise<SlowGateway>) => Promise<void>) {
    return withDakik([], async (dakik) => {
      const env = { DAKIK_URL: dakik.url, DAKIK_API_KEY: (await dakik.newKey(Role.GATEWAY)).secret };
      const copies: SlowGateway[] = [];

      try {
        await use(dakik, async () => {
          const copy = await startSlowGateway(project, env);

          copies.push(copy);

          return copy;
        });
      } finally {
        for (const copy of copies) {
          copy.signal("SIGKILL");
        }
      }
    });
  }

  test("finishes it, so that the new copy does not start the pump again", ({ project }) =>
    withGateways(project, async ({ automation }, startCopy) => {
      const old = await startCopy();
      const { run } = await automation.sendCommand(start);

      await expect.poll(old.acted).toEqual([started]);

      const next = await startCopy();

      await old.logs("Standing by");
      old.signal("SIGTERM");
      await old.logs("Stopping");
      old.finish();
      expect(await old.exitCode).toBe(0);
      await expect.poll(async () => (await automation.getRun({ id: run?.id })).run?.status).toBe(RunStatus.ACKED);

      await automation.sendCommand({ deviceId, commandType: "PUMP_STOP" });
      await expect.poll(next.acted).toEqual([stopped]);
    }));

  test("still carries out an emergency stop", ({ project }) =>
    withGateways(project, async ({ automation }, startCopy) => {
      const old = await startCopy();

      await automation.sendCommand(start);
      await expect.poll(old.acted).toEqual([started]);
      old.signal("SIGINT");
      await automation.createHold({ hold: { all: true, stop: true, reason: "Leak" } });

      expect(await old.exitCode).toBe(0);
      expect(old.acted()).toEqual([started, stopped]);
    }));

  test("leaves the next start to the next copy", ({ project }) =>
    withGateways(project, async ({ automation }, startCopy) => {
      const old = await startCopy();

      // The next command is sent only once this one has timed out.
      await automation.sendCommand({ ...start, ackTimeout: { seconds: 8n }, retry: {} });
      await expect.poll(old.acted).toEqual([started]);
      old.signal("SIGTERM");

      const { run } = await automation.sendCommand({ ...start, commandPayload: { duration_sec: 60 } });

      await expect.poll(async () => (await automation.getRun({ id: run?.id })).run?.status).toBe(RunStatus.SENT);
      old.finish();
      expect(await old.exitCode).toBe(0);
      expect(old.acted()).toEqual([started]);
      await expect.poll((await startCopy()).acted).toEqual(["example-pump pumps for 60 s"]);
    }));
});

test("a user's own message is sent in the stored form, and read back whole", ({ project }) =>
  withDakik([], async ({ url, adminKey }) => {
    const received = await run(project, "node", ["dist/recipe.js"], { DAKIK_URL: url, DAKIK_API_KEY: adminKey });

    expect(JSON.parse(received)).toEqual({
      pace: "PACE_SLOW",
      parts: [{ micro_litres: Number.MAX_SAFE_INTEGER }],
      offsets: { nightShift: -3 },
      marks: [0, 7],
      batch_code: "0042",
      seal: "/wA=",
      stir: false,
      tank_id: 4,
    });
  }));

test("a page on a --cors-origin calls, is refused with a reason, and streams", ({ site, page }) =>
  withDakik([`--cors-origin=${site}`], async ({ url, newKey }) => {
    await page.goto(`${site}#${new URLSearchParams({ url, key: (await newKey(Role.OPERATOR)).secret })}`);

    await expect(page.locator("body")).toContainText("sent PUMP_STOP;NOT_FOUND;");
    await expect(page.locator("body")).toContainText("streamed commandRequested;");
  }));

test("without the flag, the page's command never arrives", ({ site, page }) =>
  withDakik([], async ({ url, newKey, automation }) => {
    await page.goto(`${site}#${new URLSearchParams({ url, key: (await newKey(Role.OPERATOR)).secret })}`);

    await expect(page.locator("body")).toHaveText("UNSPECIFIED: Failed to fetch;");
    expect((await automation.listRuns({})).runs).toEqual([]);
  }));
