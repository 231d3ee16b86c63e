import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test as base, checkLayout, expect } from "./fixtures";

const test = base.extend<{ link: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  link: async ({}, use) => {
    const demo = spawn(join(import.meta.dirname, "../../dakik"), ["demo", "--for=0"], {
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "pipe", "inherit"],
    });

    const exited = once(demo, "exit");
    const link = (): string => printed.match(/(http\S+\/sign-in\/link#\w+)\n/)?.[1] ?? "";

    let printed = "";
    demo.stdout.on("data", (text) => {
      printed += text;
    });

    try {
      await expect.poll(link).not.toBe("");
      await use(link());
    } finally {
      demo.kill();
      await exited;
    }
  },

  baseURL: ({ link }, use) => use(new URL(link).origin),
});

test("the demo's link opens onto an overview full of life", async ({ page, link }) => {
  await page.goto(link);
  await page.getByRole("button", { name: "Sign in and continue" }).click();

  const attention = page.getByRole("region", { name: "Needs attention" });
  await expect(attention).toContainText("The east main is being repaired");
  await expect(attention).toContainText(/1 execution of \S+ in need of an operator/);
  await expect(page.getByRole("region", { name: "Today's mail" })).toContainText("Excluded3");
  await expect(page.getByRole("group", { name: "Dispatch success" })).toContainText("100%");
  await expect(page.getByRole("figure", { name: "Drift" })).toBeVisible();
  await checkLayout(page, "overview-demo");
});
