import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: { include: ["{client,panel}/src/**/*.test.{ts,tsx}"] },
});
