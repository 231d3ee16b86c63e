import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";

test("each role sees only its own pages, and starts at one of them", async ({ open, page }) => {
  const entries = page.getByRole("navigation").getByRole("link");

  await open(Role.APPROVER, "/");
  await expect(page).toHaveURL("/mail");
  await expect(entries.filter({ hasText: /Daily mail|Jobs|Overview|Keys/ })).toHaveText(["Daily mail"]);

  await open(Role.VIEWER, "/keys");
  await expect(page.getByRole("heading", { name: "Your role cannot open this page" })).toBeVisible();
  await expect(entries.filter({ hasText: /Jobs|Keys|Audit/ })).toHaveText(["Jobs"]);

  await open(Role.ADMIN, "/no/such/page");
  await expect(page).toHaveTitle("Page not found · Dakik");
  await checkLayout(page, "not-found");
});

test("the keyboard skips the navigation, and the phone's menu closes on a choice", async ({ open }) => {
  const page = await open(Role.ADMIN, "/keys");

  await expect(page).toHaveTitle("Keys · Dakik");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "New key" })).toBeFocused();

  await page.setViewportSize({ width: 375, height: 740 });
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("link", { name: "Audit trail" }).click();
  await expect(page.getByRole("navigation")).toBeHidden();
  await expect(page.getByRole("main")).toBeFocused();
});

test("a list refreshes by itself, except while paused", async ({ open, dakik, page }) => {
  await page.clock.install();
  await open(Role.ADMIN, "/keys");
  await expect(page.getByRole("table")).toBeVisible();

  await dakik.newKey(Role.GATEWAY);
  await expect(page.getByRole("row", { name: "gateway" })).toBeVisible();

  await page.getByRole("button", { name: "Live" }).click();
  await expect(page.getByRole("button", { name: "Paused" })).toBeVisible();

  const calls: string[] = [];
  page.on("request", (request) => calls.push(request.url()));

  await page.clock.runFor(10_000);
  await dakik.newKey(Role.WORKER);
  expect(calls).toEqual([]);

  await page.getByRole("button", { name: "Paused" }).click();
  await expect(page.getByRole("row", { name: "worker" })).toBeVisible();
});

test("a list that cannot be loaded says so, and loads on another try", async ({ open, page }) => {
  await page.route("**/ListApiKeys", (route) => route.abort());
  await open(Role.ADMIN, "/keys");
  await page.getByRole("button", { name: "Live" }).click();
  await expect(page.getByRole("alert")).toContainText("Dakik did not answer");
  await checkLayout(page, "not-loaded");

  await page.unroute("**/ListApiKeys");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("table")).toBeVisible();
});
