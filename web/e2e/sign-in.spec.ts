import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";

test("a deep link survives signing in with a key, and signing out ends it", async ({ page, dakik }) => {
  await page.goto("/audit?resource=keys%2F1");
  await page.getByLabel("API key").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The key is unknown or has been revoked")).toBeVisible();
  await checkLayout(page, "sign-in");

  await page.getByLabel("API key").fill(dakik.adminKey);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL("/audit?resource=keys%2F1");
  await expect(page.getByRole("table")).toBeVisible();

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/sign-in");
  await page.goto("/keys");
  await expect(page).toHaveURL("/sign-in?return_to=%2Fkeys");

  await page.goto("/sign-in?error=ERROR_REASON_NO_ROLE");
  await expect(page.getByRole("alert")).toContainText("Your account has no role");
});

test("a mailed link is used up by a click, not by opening it, and then offers another", async ({
  page,
  dakik,
  context,
}) => {
  await dakik.notification.addApprover({ email: "approver@example.org" });

  await page.goto("/mail/2026-01-05");
  await page.getByLabel("Email address").fill("approver@example.org");
  await page.getByRole("button", { name: "Mail me a link" }).click();

  const mailedLink = async () => (await dakik.mails()).at(-1)?.text?.match(/http\S+\/sign-in\/link#\S+/)?.[0] ?? "";
  await expect.poll(mailedLink).not.toBe("");

  await page.goto(await mailedLink());
  await expect(page.getByText("Your link is ready")).toBeVisible();
  await checkLayout(page, "sign-in-link");
  await page.reload();
  await page.getByRole("button", { name: "Sign in and continue" }).click();
  await expect(page).toHaveURL("/mail/2026-01-05");
  await expect(page.getByRole("navigation")).toContainText("approver@example.org");

  const used = await mailedLink();

  async function follow(link: string): Promise<void> {
    await page.goto(link);
    await page.getByRole("button", { name: "Sign in and continue" }).click();
  }

  // Whoever is still signed in needs no new link.
  await follow(used);
  await expect(page).toHaveURL("/mail/2026-01-05");

  // As in another browser, only the link knows the day.
  await page.evaluate(() => [localStorage.clear(), sessionStorage.clear()]);
  await page.goto("about:blank");
  await context.clearCookies();
  await follow(used);
  await expect(page.getByRole("alert")).toContainText("This link has expired or has been used");
  await checkLayout(page, "sign-in-dead-link");

  await page.getByLabel("Email address").fill("approver@example.org");
  await page.getByRole("button", { name: "Mail me a link" }).click();
  await expect.poll(mailedLink).not.toBe(used);
  await follow(await mailedLink());
  await expect(page).toHaveURL("/mail/2026-01-05");
});

test("what was typed outlasts the end of a sign-in", async ({ open, dakik, context }) => {
  const page = await open(Role.ADMIN, "/keys");
  const ended = page.getByRole("dialog", { name: "Your sign-in has ended" });

  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("half typed");
  await page.getByLabel("Worker").check();
  await context.clearCookies();

  await expect(ended).toBeVisible();
  await checkLayout(page, "sign-in-ended");
  await ended.getByLabel("API key").fill(dakik.adminKey);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expect(ended).toBeHidden();

  await page.getByRole("button", { name: "Create key" }).click();
  await expect(page.getByRole("dialog", { name: "The key for half typed" })).toBeVisible();
});
