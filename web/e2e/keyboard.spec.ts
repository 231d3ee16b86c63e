import type { Locator, Page } from "@playwright/test";
import { expect } from "./fixtures";
import { expectFocusVisible, press, tabTo, type } from "./fixtures/keyboard";
import { enableDailyMail, mailedStaff, test, waitForToday } from "./fixtures/mail";
import { apply, completeTasks, pollTask, start } from "./fixtures/workflows";

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
const link = (page: Page, name: string): Locator => page.getByRole("link", { name, exact: true });

async function goTo(page: Page, name: string): Promise<void> {
  await tabTo(page.getByRole("navigation").getByRole("link", { name }), "Shift+Tab");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle(`${name} · Dakik`);
  await expect(page.getByRole("main")).toBeFocused();
}

test("a day's work is done by keyboard alone, with the focus always in sight", async ({ page, dakik }) => {
  const { keyboard } = page;
  const dialog = page.getByRole("dialog");

  await enableDailyMail(dakik);
  await apply(dakik, "{name: invoice, steps: [{name: write, task: {handler: write}}]}");
  const execution = await start(dakik, "invoice");
  await completeTasks(dakik, ["write"], { error: { code: "CLOSED", permanent: true } });

  await test.step("sign in, and skip the navigation", async () => {
    await page.goto("/jobs");
    await type(page.getByLabel("API key"), `${dakik.adminKey}\n`);
    await expect(page).toHaveTitle("Jobs · Dakik");
    await keyboard.press("Tab");
    await expect(button(page, "Skip to the content")).toBeFocused();
    await keyboard.press("Enter");
    await expect(page.getByRole("main")).toBeFocused();
  });

  await test.step("create a job, whose refusals take the focus", async () => {
    const timeout = page.getByLabel("Answer timeout");

    await press(link(page, "New job"));
    await type(page.getByLabel("Name"), "Orchard");
    await type(page.getByRole("textbox", { name: "Device" }), "pump-1");
    await tabTo(page.getByRole("combobox", { name: "Command" }));
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await type(page.getByLabel("Duration in seconds"), "0");
    await press(page.getByRole("button", { name: "More settings" }));
    await type(timeout, "soon");
    await tabTo(page.getByRole("button", { name: "More settings" }), "Shift+Tab");
    await keyboard.press("Enter");
    await expect(timeout).toBeHidden();

    await press(button(page, "Save"));
    await expect(timeout).toBeFocused();
    await keyboard.press("ControlOrMeta+A");
    await keyboard.type("30s\n");
    await expect(page.getByLabel("Duration in seconds")).toBeFocused();
    await keyboard.press("ControlOrMeta+A");
    await keyboard.type("60");

    await press(button(page, "Save"));
    await expect(dialog.locator(":focus")).toBeVisible();
    await keyboard.press("Escape");
    await expect(button(page, "Save")).toBeFocused();
    await keyboard.press("Enter");
    await press(button(page, "Save job"));
    await expect(page).toHaveTitle("Orchard · Dakik");
  });

  await test.step("filter the list, open the job, and be refused in a dialog", async () => {
    await goTo(page, "Jobs");
    await tabTo(page.getByRole("combobox", { name: "Status" }));
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await expect(page).toHaveURL("/jobs?state=active");
    await press(button(page, "Clear"));
    await expect(page).toHaveURL("/jobs");
    await expectFocusVisible(page);

    await press(link(page, "Orchard"));
    await page.route("**/TriggerJob", (route) => route.abort());
    await press(button(page, "Run now"));
    await press(button(page, "Send the command"));
    await expect(dialog).toContainText("Dakik did not answer");
    await expect(button(page, "Send the command")).toBeFocused();
    await keyboard.press("Escape");
    await expect(button(page, "Run now")).toBeFocused();
  });

  await test.step("find an execution behind a tab, and redrive it", async () => {
    await goTo(page, "Workflows");
    await press(link(page, "invoice"));
    await tabTo(page.getByRole("tab", { name: "Steps" }));
    await keyboard.press("ArrowRight");
    await press(link(page, `invoice #${execution}`));
    await press(button(page, "Redrive"));
    await press(button(page, "Redrive now"));
    await pollTask(dakik, "write");
    await expect(button(page, "Redrive")).toBeHidden();
    await expectFocusVisible(page);
  });

  await test.step("approve the mail through a phone's menu", async () => {
    const date = await waitForToday(dakik);

    await page.setViewportSize({ width: 375, height: 740 });
    await tabTo(button(page, "Menu"), "Shift+Tab");
    await keyboard.press("Enter");
    await tabTo(link(page, "Jobs"));
    await keyboard.press("Escape");
    await expect(button(page, "Menu")).toBeFocused();
    await keyboard.press("Enter");
    await press(link(page, "Daily mail"));

    await press(page.locator(`a[href="/mail/${date}"]`).first());
    await press(button(page, "Approve"));
    await press(button(page, "Approve and send"));
    await expect.poll(() => mailedStaff(dakik)).toHaveLength(3);
    await expect(button(page, "Approve")).toBeHidden();
    await expectFocusVisible(page);
  });
});
