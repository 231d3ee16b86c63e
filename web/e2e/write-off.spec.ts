import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { enableDailyMail, test } from "./fixtures/mail";
import { start } from "./fixtures/workflows";

test("a write-off signs everybody out, and its notice leads through the steps until none is left", async ({
  open,
  dakik,
}) => {
  const steps = [{ name: "water", action: { case: "task", value: { handler: "water" } } } as const];

  await dakik.workflow.applyWorkflow({ workflow: { name: "irrigation", steps } });
  await start(dakik, "irrigation");
  await enableDailyMail(dakik);

  const page = await open(Role.ADMIN, "/");
  const dialog = page.getByRole("dialog");
  const notice = page.getByRole("region", { name: "on hold after a write-off" });

  async function follow(link: string | RegExp, button: string, confirm: string): Promise<void> {
    await notice.getByRole("link", { name: link }).click();
    await page.getByRole("button", { name: button, exact: true }).click();
    await dialog.getByRole("button", { name: confirm }).click();
    await expect(dialog).toBeHidden();
    await page.goBack();
  }

  await expect(page.getByRole("region", { name: "Leader" })).toBeVisible();
  await dakik.backUpAndRestore();
  await dialog.getByLabel("API key").fill(dakik.adminKey);
  await page.keyboard.press("Enter");

  await expect(notice).toContainText(/Everything is on hold.*The database was restored/);
  await expect(notice.getByRole("listitem")).toHaveCount(6);
  await checkLayout(page, "write-off");

  await follow(/^Hold \d+$/, "Release", "Release hold");
  await expect(notice).toContainText("Some things are still on hold");
  await follow("irrigation", "Resume", "Resume workflow");
  await expect(notice.getByRole("listitem")).toHaveCount(3);

  await notice.getByRole("link", { name: "Held" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/irrigation.*Held/]);
  await page.goBack();

  await follow("Mail settings", "Switch sending on", "Switch sending on");
  await expect(page.getByRole("link", { name: "1 execution of irrigation in need of an operator" })).toBeVisible();
  await expect(notice).toBeHidden();
});
