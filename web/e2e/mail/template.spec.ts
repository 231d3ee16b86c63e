import { Role } from "@dakik/client";
import { Language } from "@dakik/client/notification/v1/settings";
import { checkLayout, expect } from "../fixtures";
import { approver, enableDailyMail, test } from "../fixtures/mail";

test("a template is previewed, refused beside its field, tested and saved", async ({ open, dakik }) => {
  await enableDailyMail(dakik, { approvalTime: "17:00", notificationTime: "18:00" });

  const page = await open(Role.MAIL_ADMIN, "/mail/template");
  const text = page.getByRole("textbox", { name: "Text" });
  const preview = page.frameLocator("iframe[sandbox='']");

  await expect(preview.getByText("Dear Full Name,")).toBeVisible();

  await text.fill("Hello {{.Nmae}}");
  await expect(text).toHaveAccessibleDescription(/Line 1: .*Nmae.* is not a placeholder/);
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

test("an uploaded logo is in the greeting, the preview and the test mail at once", async ({ open, dakik }) => {
  await dakik.notification.addApprover({ email: approver });
  await dakik.notification.updateSettings({ settings: { language: Language.ENGLISH } });

  const page = await open(Role.MAIL_ADMIN, "/mail/template");
  const text = page.getByRole("textbox", { name: "Text" });
  const preview = page.getByRole("region", { name: "Preview" });
  const mail = preview.frameLocator("iframe");
  const dialog = page.getByRole("dialog");
  const upload = (name: string, buffer: Buffer) =>
    page.locator("input[type=file]").setInputFiles({ name, mimeType: "image/png", buffer });
  const mailWidth = () => mail.locator("html").evaluate(() => innerWidth);

  await expect(page.getByText("Greetings have no link with which a person can opt out")).toBeVisible();
  await upload("card.png", Buffer.alloc(2 ** 20 + 1));
  await expect(page.getByRole("alert")).toContainText("card.png is larger than 1 MiB");
  await upload("card.png", Buffer.from("%PDF-1.7"));
  await expect(page.getByRole("alert")).toHaveText(
    "The file is not a PNG, JPEG or GIF image. Save it as one of those.",
  );

  await upload("Işık Logo.png", await page.screenshot({ clip: { x: 0, y: 0, width: 160, height: 50 } }));
  await expect(text).toHaveValue(/^!\[Logo\]\(isik-logo "width=160"\)\n\nDear/);
  await expect(mail.locator("img")).toHaveJSProperty("naturalWidth", 160);

  await page.getByLabel("Sender's name").fill("Personel İşleri");
  await page.getByLabel("Replies go to").fill("office@example.org");
  await expect(preview).toContainText(/Personel İşleri.*office@example.org/);
  expect(await mailWidth()).toBe(375);
  await preview.getByText("Desktop").click();
  await expect.poll(mailWidth).toBe(720);
  await checkLayout(page, "mail-template-logo");
  await preview.getByText("Text only").click();
  await expect(preview.getByText(/^Dear Full Name,/)).toBeVisible();

  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByLabel("Email address").fill(approver);
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();

  expect(await dakik.mails()).toMatchObject([
    {
      from: { name: "Personel İşleri" },
      replyTo: [{ address: "office@example.org" }],
      attachments: [{ mimeType: "image/png" }],
    },
  ]);

  async function save(): Promise<void> {
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("button", { name: "Discard changes" })).toBeHidden();
  }

  async function deleteLogo(): Promise<void> {
    await page.getByRole("group", { name: "isik-logo" }).getByRole("button", { name: "Delete" }).click();
    await dialog.getByRole("button", { name: "Delete" }).click();
  }

  await save();
  await deleteLogo();
  await expect(dialog.getByRole("alert")).toContainText("Take it out of the text and save");
  await page.keyboard.press("Escape");

  await text.fill("**Hello**");
  await save();
  await deleteLogo();
  await expect(page.getByText("The image is deleted")).toBeVisible();
  expect((await dakik.notification.listImages({})).images).toEqual([]);
});
