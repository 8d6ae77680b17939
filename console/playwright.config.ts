import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/chromium";

export default defineConfig({
  testDir: "tests",
  reporter: "list",
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: { launchOptions, viewport: { width: 1440, height: 900 }, actionTimeout: 30_000, screenshot: "only-on-failure" },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "screenshots", testMatch: "screenshots.ts" },
    { name: "measure", testMatch: "measure.ts" },
  ],
});
