import { fromBinary } from "@bufbuild/protobuf";
import { Role } from "@dakik/client";
import { UpdateSettingsRequestSchema } from "@dakik/client/notification/v1/notification_service";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, mailedStaff, test, waitForToday } from "../fixtures/mail";

test("each switch asks first, and puts a banner on every page", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/mail/settings");
  const dialog = page.getByRole("dialog");
  const off = page.getByText("The daily mail is switched off: nobody");

  async function flip(name: string, warning: string): Promise<void> {
    await page.getByRole("button", { name }).click();
    await expect(dialog).toContainText(warning);
    expect(await mailedStaff(dakik)).toEqual([]);
    await dialog.getByRole("button", { name }).click();
    await expect(dialog).toBeHidden();
  }

  await expect(page.getByRole("listitem")).toHaveText(["An approver", /An allowed domain/]);
  await expect(off).toBeHidden();

  await enableDailyMail(dakik);
  const date = await waitForToday(dakik);

  await flip("Switch sending off", "Sending pauses at once");
  await dakik.notification.approveRun({ date });
  await flip("Switch auto-approve on", "without anybody's approval");
  await checkLayout(page, "mail-settings");

  await page.getByRole("link", { name: "Keys" }).click();
  await expect(page.getByRole("heading", { name: "Keys" })).toBeVisible();
  await off.getByRole("link", { name: "Settings" }).click();
  await flip("Switch sending on", "3 approved mails are waiting");
  await expect.poll(() => mailedStaff(dakik)).toHaveLength(3);

  await open(Role.APPROVER, "/mail/blocklist");
  await expect(page.getByText("Auto-approve is on: the daily mail goes out at 10:00")).toBeVisible();
  await expect(page.getByRole("link", { name: "Settings" })).toBeHidden();

  await dakik.notification.updateSettings({ settings: { autoApprove: false } });
  await expect(page.getByText("Auto-approve is on")).toBeHidden();
});

test("an edit sends only what changed, and overwrites nobody unasked", async ({ open, dakik }) => {
  const page = await open(Role.MAIL_ADMIN, "/mail/settings");
  const time = page.getByLabel("Sending time");
  const save = page.getByRole("button", { name: "Save" });

  await time.fill("08:00");
  await page.getByLabel("Allowed domains").first().fill("Example.org");
  await save.click();
  await expect(time).toHaveAccessibleDescription(/must be after the approval time/);
  await expect(time).toHaveValue("08:00");

  await time.fill("11.30");
  await dakik.notification.updateSettings({ settings: { retentionDays: 30 } });
  await expect(page.getByLabel("Days to keep personal data")).toHaveValue("30");

  await dakik.notification.updateSettings({ settings: { notificationTime: "15:00" } });
  await expect(page.getByRole("alert")).toContainText("15:00");
  await expect(save).toBeDisabled();
  await checkLayout(page, "mail-settings-clash");
  await page.getByRole("button", { name: "Keep mine" }).click();

  await save.click();
  await expect(page.getByRole("dialog").getByRole("definition")).toHaveText(["11:30", "example.org"]);

  const sending = page.waitForRequest("**/UpdateSettings");
  const { settings: before } = await dakik.notification.getSettings({});

  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect(time).toHaveValue("11:30");

  const sent = fromBinary(UpdateSettingsRequestSchema, (await sending).postDataBuffer() ?? new Uint8Array());
  expect(sent).toMatchObject({ etag: before?.etag, updateMask: { paths: ["notification_time", "allowed_domains"] } });

  const { settings } = await dakik.notification.getSettings({});
  expect(settings).toMatchObject({ notificationTime: "11:30", allowedDomains: ["example.org"], retentionDays: 30 });
});

test("a template is previewed, refused beside its field, tested and saved", async ({ open, dakik }) => {
  await enableDailyMail(dakik, { approvalTime: "17:00", notificationTime: "18:00" });

  const page = await open(Role.MAIL_ADMIN, "/mail/template");
  const text = page.getByRole("textbox", { name: "Text" });
  const preview = page.frameLocator("iframe[sandbox='']");

  await expect(preview.getByText("Dear Full Name,")).toBeVisible();
  await checkLayout(page, "mail-template");

  await text.fill("Hello {{.Nmae}}");
  await expect(text).toHaveAccessibleDescription(/The template has a mistake.*Nmae/);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(text).toBeFocused();
  await expect(text).toHaveValue("Hello {{.Nmae}}");
  await checkLayout(page, "mail-template-refused");

  await text.fill("Hello <i>{{.Name}}</i>{{if .Unit}} of {{.Unit}}{{end}}.");
  await expect(preview.getByText("Hello <i>Full Name</i> of Unit.")).toBeVisible();
  await page.getByLabel("For somebody with no title or unit").check();
  await expect(preview.getByText("Hello <i>Full Name</i>.")).toBeVisible();

  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByLabel("Email address").fill("stranger@example.net");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Email address")).toHaveAccessibleDescription(/may not be mailed/);
  await page.getByLabel("Email address").fill(approver);
  await page.keyboard.press("Enter");
  await expect(page.getByText("only written to a file")).toBeVisible();
  expect((await dakik.mails()).map((mail) => mail.text?.trim())).toEqual(["Hello <i>Full Name</i>."]);

  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const { settings } = await dakik.notification.getSettings({});
  expect(settings).toMatchObject({ subjectTemplate: "", bodyTemplate: await text.inputValue() });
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
