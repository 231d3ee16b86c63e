import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Role } from "@dakik/client";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, mailedStaff, test, waitForToday } from "../fixtures/mail";

// Opt-out links need a public URL, so the server's port must be known before it starts.
const withOptOut = test.extend({
  flags: async ({ flags }, use) => {
    const probe = createServer().listen(0, "127.0.0.1");

    await once(probe, "listening");

    const address = `127.0.0.1:${(probe.address() as AddressInfo).port}`;

    await once(probe.close(), "close");
    await use([...flags, `--listen=${address}`, `--public-url=http://${address}`]);
  },
});

test("addresses are blocked and unblocked, and approvers added and removed", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  await dakik.notification.addToBlocklist({ email: "other@example.org" });

  const page = await open(Role.MAIL_ADMIN, "/mail/blocklist");
  const dialog = page.getByRole("dialog");

  await page.getByRole("button", { name: "Block an address" }).click();
  await page.getByLabel("Email address").fill("OTHER@example.org");
  await page.getByLabel("Note").fill("On <b>leave</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Email address")).toHaveAccessibleDescription(/already on the blocklist/);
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
  await expect(dialog.getByRole("alert")).toContainText("This is the last approver. Add another approver first");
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

withOptOut("whoever opted out is marked, and is not unblocked without a warning", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  await dakik.notification.approveRun({ date: await waitForToday(dakik) });
  await expect.poll(() => mailedStaff(dakik)).toHaveLength(3);

  const greeting = (await dakik.mails()).find(({ to }) => to?.[0]?.address === "isil@example.org");
  const link = greeting?.text?.match(/http:\/\/127\.0\.0\.1:\S+/)?.[0] ?? "";
  const body = new URLSearchParams({ "List-Unsubscribe": "One-Click" });

  expect((await fetch(link, { method: "POST", body })).status).toBe(200);

  const page = await open(Role.MAIL_ADMIN, "/mail/blocklist");

  await expect(page.getByRole("row", { name: "isil@example.org" })).toContainText("Opted out");
  await page.getByRole("button", { name: "Unblock" }).click();
  await expect(page.getByRole("dialog")).toContainText(/asked not to be mailed.*Unblock anyway/);
});
