import { create, toBinary } from "@bufbuild/protobuf";
import { Role } from "@dakik/client";
import { GetRunResponseSchema } from "@dakik/client/notification/v1/notification_service";
import { RunStage, RunStatus } from "@dakik/client/notification/v1/run";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, mailedLink, mailedStaff, markup, test, waitForToday } from "../fixtures/mail";

test("an approver follows the mail's link on a phone, signs in and approves", async ({ page, dakik }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  const status = async () => (await dakik.notification.getRun({ date })).run?.status;

  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto(await mailedLink(dakik, /http\S+\/mail\/\S+/));
  await page.getByLabel("Email address").fill(approver);
  expect(await status()).toBe(RunStatus.PENDING_APPROVAL);

  await page.getByRole("button", { name: "Mail me a link" }).click();
  await page.goto(await mailedLink(dakik, /http\S+\/sign-in\/link#\S+/));
  await page.getByRole("button", { name: "Sign in and continue" }).click();
  await expect(page).toHaveURL(`/mail/${date}`);
  await expect(page.getByText("The mail to 3 people is waiting for approval.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toBeInViewport();

  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("dialog")).toContainText("3 people will be mailed. Sending starts as soon as");
  expect(await status()).toBe(RunStatus.PENDING_APPROVAL);
  expect(await mailedStaff(dakik)).toEqual([]);

  await page.getByRole("button", { name: "Approve and send" }).click();
  await expect(page.getByText("The mail was sent to 3 people.")).toBeVisible();
  await expect(page.getByText(`Approved by ${approver}`)).toBeVisible();
  expect(await mailedStaff(dakik)).toEqual(["ilker@example.org", "isil@example.org", "markup@example.org"]);

  const { entries } = await dakik.admin.listAuditEntries({ action: "ApproveRun" });
  expect(entries.map((entry) => entry.actor)).toEqual([approver]);
  await checkLayout(page, "mail-day-sent");
});

test("an approver reads the list, where markup stays text, and leaves somebody out", async ({ open, dakik }) => {
  await enableDailyMail(dakik, { notificationTime: "18:00" });
  const page = await open(Role.APPROVER, `/mail/${await waitForToday(dakik)}`);
  const names = page.getByRole("row").locator("td:first-child p:first-child");

  await expect(page.getByRole("row", { name: "Adressiz" })).toContainText("Has no email address");
  await expect(page.getByRole("row", { name: "Konuk" })).toContainText("outside the allowed domains");
  await checkLayout(page, "mail-day");

  await page.getByRole("row", { name: markup }).getByRole("button", { name: "Preview" }).click();
  await expect(page.frameLocator("iframe[sandbox='']").getByText(`Dear ${markup},`)).toBeVisible();
  await expect(page.getByRole("dialog")).toContainText(`Happy birthday, ${markup}!`);
  await checkLayout(page, "mail-preview");
  await page.getByRole("button", { name: "Close" }).click();

  await page.getByLabel("Search").fill("IŞIL sulama");
  await expect(names).toHaveText(["Işıl Çağ"]);
  await page.getByRole("button", { name: "Exclude" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Exclude" }).click();
  await expect(page.getByRole("row", { name: "Işıl" })).toContainText("Left out by an approver");

  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.getByRole("combobox", { name: "Status" }).click();
  await page.getByRole("option", { name: "To be mailed" }).click();
  await page.reload();
  await expect(names).toHaveText(["İlker Öz", markup]);

  await page.getByRole("row", { name: "İlker" }).getByRole("button", { name: "Correct" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("İlker Özer");
  await checkLayout(page, "mail-correct");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: "İlker Özer" })).toContainText("Tekniker");

  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("dialog")).toContainText(/2 people will be mailed.*sending starts today at 18:00/);
  await checkLayout(page, "mail-approve");
  await page.getByRole("button", { name: "Approve the day" }).click();
  await expect(page.getByText("Approved: 2 people will be mailed.")).toBeVisible();

  await dakik.notification.updateSettings({ settings: { bodyTemplate: "Too late for today" } });
  await page.getByRole("button", { name: "See the mail" }).click();
  await expect(page.frameLocator("iframe").getByText("Dear İlker Özer,")).toBeVisible();
  await page.keyboard.press("Escape");

  await dakik.notification.erasePerson({ email: "markup@example.org" });
  await page.getByRole("button", { name: "Clear filters" }).click();
  await expect(page.getByRole("row", { name: "Erased person" })).toContainText("Their data was erased");

  await page.getByRole("button", { name: "Stop the rest" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Stop the rest" }).click();
  await expect(page.getByText("There is nobody to mail.")).toBeVisible();
  expect(await mailedStaff(dakik)).toEqual([]);
});

test("a day is prepared early and cancelled", async ({ open, dakik }) => {
  await enableDailyMail(dakik, { approvalTime: "17:00", notificationTime: "18:00" });
  const page = await open(Role.MAIL_ADMIN, "/mail");

  await expect(page.getByText("It is prepared at 17:00")).toBeVisible();
  await page.getByRole("button", { name: "Prepare it now" }).click();
  await expect(page.getByRole("dialog")).toContainText("To be mailed: 3. Excluded: 2.");
  expect(await dakik.mails()).toEqual([]);
  await page.getByRole("button", { name: "Prepare the list" }).click();
  await expect(page.getByRole("table")).toContainText("Awaiting approval");
  await checkLayout(page, "mail-days");

  await page.getByRole("link", { name: "Open and edit the list" }).click();
  await page.getByRole("button", { name: "Cancel the day" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel the day" }).click();
  await expect(page.getByText("Cancelled by mail_admin.")).toBeVisible();
  await expect(page.getByRole("row", { name: "Işıl" })).toContainText("Not mailed");
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Export"]);

  await page.goto("/mail/2020-02-03");
  await expect(page.getByText("This day has no list")).toBeVisible();
  await page.goto("/mail/2020-02-31");
  await expect(page.getByText("This address names no date")).toBeVisible();
});

test("whoever is second to decide is told so", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  const page = await open(Role.APPROVER, `/mail/${date}`);

  await page.getByRole("button", { name: "Approve" }).click();
  await dakik.notification.cancelRun({ date });
  await expect(page.getByText("This day was cancelled")).toBeVisible();
  await page.getByRole("button", { name: "Approve and send" }).click();
  await expect(page.getByRole("dialog")).toContainText("already been approved or cancelled");
});

test("a purged day says so, and keeps its counts", async ({ open, dakik, page }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  const { run } = await dakik.notification.getRun({ date });

  // Only a night's passing purges a day, so this one answer is altered on its way.
  const body = toBinary(
    GetRunResponseSchema,
    create(GetRunResponseSchema, { run: run && { ...run, stage: RunStage.MISSED, purgedAt: run.createdAt } }),
  );
  await page.route("**/GetRun", (route) =>
    route.fulfill({ contentType: "application/proto", body: Buffer.from(body) }),
  );

  await open(Role.APPROVER, `/mail/${date}`);
  await expect(page.getByText("This day's people have been deleted")).toBeVisible();
  await expect(page.getByRole("definition")).toHaveText(["3", "2"]);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await checkLayout(page, "mail-day-purged");
});

test("a viewer is told where the day stands, on each page that shows it", async ({ open, dakik }) => {
  await enableDailyMail(dakik, { notificationTime: "18:00", autoApprove: true });
  const date = await waitForToday(dakik);
  const page = await open(Role.VIEWER, "/");

  async function expectStage(badge: string, summary: string): Promise<void> {
    await page.goto("/");
    await expect(page.getByRole("region", { name: "Today's mail" })).toContainText(badge);
    await expect(page.getByText("awaits approval")).toBeHidden();
    await page.goto("/mail");
    await expect(page.getByRole("table")).toContainText(badge);
    await page.getByRole("link", { name: "Open the list" }).click();
    await expect(page).toHaveURL(`/mail/${date}`);
    await expect(page.getByText(summary)).toBeVisible();
  }

  await expectStage("Will approve itself", "3 people will be mailed without approval.");

  await dakik.notification.approveRun({ date });
  await dakik.notification.updateSettings({ settings: { enabled: false } });
  await expectStage("Paused", "The daily mail is switched off, so nothing goes");
});

test("a viewer sees counts, but no person and no way to change anything", async ({ open, dakik, page }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  const main = page.getByRole("main");
  const refused: string[] = [];

  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  await open(Role.VIEWER, `/mail/${date}`);
  await expect(page.getByRole("definition")).toHaveText(["3", "2"]);
  await expect(main.getByRole("button")).toHaveCount(0);

  await dakik.notification.approveRun({ date });
  await expect(page.getByText("The mail was sent to 3 people.")).toBeVisible();
  await expect(main).not.toContainText(/@|Işıl|Approved by/);
  await checkLayout(page, "mail-day-viewer");

  await main.getByRole("link", { name: "Daily mail" }).click();
  await expect(page.getByRole("table")).toContainText("Sent");
  await expect(main.getByRole("button")).toHaveCount(0);
  await expect(main.getByRole("group", { name: "Daily mail" }).getByRole("link")).toHaveText(["Days", "Report"]);
  await expect(main.getByRole("link")).toHaveCount(4);

  for (const section of ["blocklist", "approvers", "template", "settings"]) {
    await page.goto(`/mail/${section}`);
    await expect(main).toContainText("Your role cannot open this page");
  }

  expect(refused).toEqual([]);
});

test("somebody who was blocked by mistake is put back, and mailed", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);
  const email = "isil@example.org";

  await dakik.notification.addToBlocklist({ email });
  await dakik.notification.approveRun({ date });
  await expect.poll(() => mailedStaff(dakik)).toHaveLength(2);

  const page = await open(Role.APPROVER, `/mail/${date}`);
  const dialog = page.getByRole("dialog");

  await page.getByRole("button", { name: "Put back" }).click();
  await expect(dialog).toContainText("The mail goes at once.");
  await dialog.getByRole("button", { name: "Put back" }).click();
  await expect(dialog).toContainText("Unblock it first.");

  await dakik.notification.removeFromBlocklist({ email });
  await dialog.getByRole("button", { name: "Put back" }).click();
  await expect(page.getByText("The mail was sent to 3 people.")).toBeVisible();
  expect(await mailedStaff(dakik)).toContain(email);
});
