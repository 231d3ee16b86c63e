import { Role } from "@dakik/client";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, test } from "../fixtures/mail";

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
