import { Role } from "@dakik/client";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, test } from "../fixtures/mail";

test("addresses are blocked and unblocked, and approvers added and removed", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  await dakik.notification.addToBlocklist({ email: "other@example.org" });

  const page = await open(Role.MAIL_ADMIN, "/mail/blocklist");
  const dialog = page.getByRole("dialog");

  await page.getByRole("button", { name: "Block an address" }).click();
  await page.getByLabel("Email address").fill("OTHER@example.org");
  await page.getByLabel("Note").fill("On <b>leave</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Email address")).toHaveAccessibleDescription(/already there/);
  await page.getByLabel("Email address").fill("Away@Example.org");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: "away@example.org" })).toContainText("On <b>leave</b>");
  await checkLayout(page, "mail-blocklist");

  await page.getByLabel("Search").fill("leave");
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("button", { name: "Unblock" }).click();
  await dialog.getByRole("button", { name: "Unblock" }).click();
  await expect(page.getByText("Nothing matches")).toBeVisible();

  await page.getByRole("link", { name: "Approvers" }).click();
  await page.getByRole("button", { name: "Remove" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(dialog.getByRole("alert")).toContainText("is the last approver");
  await dialog.getByRole("button", { name: "Go back" }).click();

  await page.getByRole("button", { name: "Add an approver" }).click();
  await page.getByLabel("Email address").fill("deputy@example.org");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row")).toHaveCount(3);
  await checkLayout(page, "mail-approvers");
  await page.getByRole("row", { name: approver }).getByRole("button", { name: "Remove" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("row")).toHaveText([/Email address/, /deputy/]);
});
