import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Role } from "@dakik/client";
import { test as base, expect } from "@playwright/test";
import { build, preview } from "vite";
import { run, withProject } from "./consumer/project";
import { withDakik } from "./fixtures/server";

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
