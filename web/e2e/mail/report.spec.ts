import { create, toBinary } from "@bufbuild/protobuf";
import { Role } from "@dakik/client";
import { GetReportResponseSchema } from "@dakik/client/notification/v1/notification_service";
import { CancelReason, RunStage } from "@dakik/client/notification/v1/run";
import { checkLayout, expect } from "../fixtures";
import { downloadedText, exportCsv } from "../fixtures/files";
import { approver, enableDailyMail, mailedStaff, test, waitForToday } from "../fixtures/mail";

test("a person is looked up, erased and readmitted, and the month's report still counts them", async ({
  open,
  dakik,
}) => {
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);

  await dakik.notification.approveRun({ date });
  await expect.poll(() => mailedStaff(dakik)).toHaveLength(3);
  await dakik.notification.addToBlocklist({ email: "isil@example.org", note: "On leave" });

  const page = await open(Role.MAIL_ADMIN, "/mail/person");
  const dialog = page.getByRole("dialog");

  async function lookUp(email: string): Promise<void> {
    await page.getByLabel("Email address").fill(email);
    await page.keyboard.press("Enter");
  }

  await lookUp(approver);
  await page.getByRole("button", { name: "Erase…" }).click();
  await expect(page.getByRole("alert")).toContainText("Add another approver first");

  await lookUp("ISIL@example.org");
  await expect(page.getByRole("row", { name: "Işıl Çağ" })).toContainText("Sent");
  await expect(page.getByText("On leave")).toBeVisible();
  await expect(page).toHaveURL("/mail/person");
  await checkLayout(page, "person");

  expect(JSON.parse(await downloadedText(page.getByRole("button", { name: "Download" })))).toMatchObject({
    recipients: [{ date, name: "Işıl Çağ" }],
    blocklist_entry: { note: "On leave" },
  });

  await page.getByRole("button", { name: "Erase…" }).click();
  await expect(dialog).toContainText(/go from 1 day's list.*blocklist is deleted.*cannot be undone/);
  await checkLayout(page, "person-erase");
  expect((await dakik.notification.listBlocklist({})).entries).toHaveLength(1);
  await dialog.getByRole("button", { name: "Erase for good" }).click();
  await expect(page.getByText("This person was erased on")).toBeVisible();
  await expect(page.getByText("Işıl Çağ")).toBeHidden();

  await page.getByRole("button", { name: "Readmit" }).click();
  await dialog.getByRole("button", { name: "Readmit" }).click();
  await expect(page.getByText("Nothing is stored about this address")).toBeVisible();

  await open(Role.VIEWER, "/mail");
  await expect(page.getByRole("group", { name: "Daily mail" }).getByRole("link")).toHaveText(["Days", "Report"]);
  await page.getByRole("link", { name: "Report" }).click();

  const sums = page.getByRole("region", { name: "The month in figures" }).getByRole("definition");

  await expect(sums).toHaveText(["3", "0", "0", "0", "2", "0"]);
  await expect(page.getByRole("region", { name: "Excluded, by reason" })).toContainText("Has no email address1");
  await expect(page.getByText("1 day was a dry run")).toBeVisible();
  expect(await exportCsv(page, "commas")).toContain(`\n${date},`);

  await page.goto("/mail/report?month=2020-01");
  await page.getByRole("link", { name: "December 2019" }).click();
  await expect(page).toHaveURL("/mail/report?month=2019-12");
  await expect(page.getByText("No day of this month has a record")).toBeVisible();

  // No test can wait for a day to pass, so this month is made up.
  const lost = (date: string, cancelReason: CancelReason) => ({ run: { date, cancelReason, stage: RunStage.MISSED } });
  const days = [lost("2019-11-02", CancelReason.NOT_APPROVED), lost("2019-11-03", CancelReason.NOT_RUNNING)];
  const body = Buffer.from(
    toBinary(
      GetReportResponseSchema,
      create(GetReportResponseSchema, { report: { lostDayCount: 2, notMailedCount: 11, days } }),
    ),
  );

  await page.route("**/GetReport", (route) => route.fulfill({ body, contentType: "application/proto" }));
  await page.getByRole("link", { name: "November 2019" }).click();
  await expect(sums).toHaveText(["0", "0", "0", "11", "0", "2"]);
  await expect(page.getByRole("region", { name: "Days lost" })).toContainText(
    /2 November.*approv.*3 November.*not running/,
  );
  await checkLayout(page, "report");

  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("navigation")).toBeHidden();
  await expect(page.getByRole("table", { name: "Days" })).toBeVisible();
});
