import { Role } from "@dakik/client";
import { expect } from "../fixtures";
import { fullChromium } from "../fixtures/browsers";
import { enableDailyMail, test, waitForToday } from "../fixtures/mail";

// Playwright turns off the cache from which a browser brings a page back as it was left. So does the headless shell.
test.use({
  launchOptions: ({ launchOptions }, use) =>
    use({ ...launchOptions, executablePath: fullChromium, ignoreDefaultArgs: ["--disable-back-forward-cache"] }),
});

test("a viewer who signs in over an admin's page is not shown what it had fetched", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  await dakik.notification.approveRun({ date });

  const page = await open(Role.ADMIN, `/mail/${date}`);
  const ended = page.getByRole("dialog", { name: "Your sign-in has ended" });
  const { secret } = await dakik.newKey(Role.VIEWER);

  await expect(page.getByText("Approved by admin")).toBeVisible();
  await page.context().clearCookies();
  await ended.getByLabel("API key").fill(secret);

  // With no answer of the viewer's own, whatever shows is the admin's.
  await page.route("**/GetRun", (route) => route.abort());
  await page.keyboard.press("Enter");

  await expect(page.getByRole("navigation")).toContainText("Viewer");
  await expect(page.getByText("Approved by admin")).toBeHidden();
});

test("going back after signing out does not bring the page back", async ({ open, dakik }) => {
  await dakik.notification.addApprover({ email: "approver@example.org" });

  const page = await open(Role.ADMIN, "/mail/approvers");
  const shown = () => page.evaluate(() => `${location.search} ${document.body.textContent}`).catch(() => "");

  await expect(page.getByRole("table")).toContainText("approver@example.org");
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/sign-in");
  await expect(page.getByLabel("API key")).toBeVisible();
  await page.evaluate(() => history.back());

  await expect.poll(shown).toContain("return_to=%2Fmail%2Fapprovers");
  expect(await shown()).not.toContain("approver@example.org");
});
