import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { fastestChromium } from "./fixtures/browsers";

// Set in the environment, so that the workers, which read this file again, agree on it.
process.env.FAILURES ??= join(tmpdir(), `dakik-e2e-${process.pid}`);

export default defineConfig({
  testMatch: "*.spec.ts",
  outputDir: process.env.FAILURES,
  reporter: "list",
  forbidOnly: true,
  // Each test has a server of its own, and spends much of its time waiting for it.
  workers: 2,
  fullyParallel: true,
  // These only end a test that has failed, so they are generous to a busy machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    locale: "en-GB",
    timezoneId: "Europe/Istanbul",
    viewport: { width: 1280, height: 800 },
    actionTimeout: 30_000,
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: fastestChromium,
      // Playwright itself turns off background networking, updates and sync.
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
