import { fromBinary } from "@bufbuild/protobuf";
import { Role } from "@dakik/client";
import { UpdateSettingsRequestSchema } from "@dakik/client/notification/v1/notification_service";
import { checkLayout, expect } from "../fixtures";
import { enableDailyMail, mailedStaff, test, waitForToday } from "../fixtures/mail";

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
  await flip("Switch sending on", "3 people will be mailed at once");
  await expect.poll(() => mailedStaff(dakik)).toHaveLength(3);

  await open(Role.APPROVER, "/mail/blocklist");
  await expect(page.getByText("Auto-approve is on: the daily mail goes out at 10:00")).toBeVisible();
  await expect(page.getByRole("link", { name: "Settings" })).toBeHidden();

  await dakik.notification.updateSettings({ settings: { autoApprove: false } });
  await expect(page.getByText("Auto-approve is on")).toBeHidden();
});

test("the kill switch works on a page that has fallen behind", async ({ open, dakik }) => {
  await enableDailyMail(dakik);
  const page = await open(Role.MAIL_ADMIN, "/mail/settings");

  await page.getByRole("button", { name: "Switch sending off" }).click();
  await page.route("**/GetSettings*", (route) => route.abort());
  await dakik.notification.updateSettings({ settings: { retentionDays: 30 } });
  await page.getByRole("dialog").getByRole("button", { name: "Switch sending off" }).click();

  await expect(page.getByText("Saved.", { exact: true })).toBeVisible();
  expect((await dakik.notification.getSettings({})).settings).toMatchObject({ enabled: false, retentionDays: 30 });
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
