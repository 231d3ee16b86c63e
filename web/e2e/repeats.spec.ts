import { Role } from "@dakik/client";
import type { Page } from "@playwright/test";
import { type Dakik, expect } from "./fixtures";
import { test } from "./fixtures/devices";
import { chooseFile } from "./fixtures/files";

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const runCount = async (dakik: Dakik) => (await dakik.automation.listRuns({})).runs.length;

/** Confirms the open dialog, loses the answer to a call that has taken effect, and goes back. */
async function loseAnswer(page: Page, method: string, confirm: string): Promise<void> {
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.route(`**/${method}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("dialog").getByRole("button", { name: confirm }).click();
  await expect(page.getByRole("dialog")).toContainText("Dakik did not answer");
  await click(page, "Go back");
}

async function chooseCommand(page: Page, name: string): Promise<void> {
  await page.locator("form").getByRole("combobox", { name: "Command" }).click();
  await page.getByRole("option", { name }).click();
}

test("going back after a lost answer makes no second job, whatever is then typed", async ({ open, dakik }) => {
  const page = await open(Role.OPERATOR, "/jobs/new?device=pump-1");

  await page.getByLabel("Name").fill("Once");
  await chooseCommand(page, "Stop the pump");
  await click(page, "Save");
  await loseAnswer(page, "CreateJob", "Save job");

  await page.getByLabel("Name").fill("Twice");
  await click(page, "Save");
  await click(page, "Save job");
  await expect(page.getByRole("dialog")).toContainText("An earlier try went through");
  await click(page, "Go back");

  await page.getByLabel("Name").fill("Once");
  await click(page, "Save");
  await click(page, "Save job");
  await expect(page).toHaveURL(/jobs\/\d+$/);
  expect((await dakik.automation.listJobs({})).jobs.map(({ name }) => name)).toEqual(["Once"]);
});

test("a dialog that is opened again after a lost answer starts no second run", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob();
  const page = await open(Role.OPERATOR, `/jobs/${id}`);

  await click(page, "Run now");
  await loseAnswer(page, "TriggerJob", "Send the command");

  // The first of these is the repeat. It is answered, so the second is meant as another run.
  for (const runs of [1, 2]) {
    await click(page, "Run now");
    await click(page, "Send the command");
    await expect(page.getByRole("dialog")).toBeHidden();
    expect(await runCount(dakik)).toBe(runs);
  }
});

test("a safe command is sent again after a lost answer, as the pump may have started since", async ({
  open,
  dakik,
}) => {
  const page = await open(Role.OPERATOR, "/jobs?device=pump-1");

  await click(page, "Send a command");
  await chooseCommand(page, "Stop the pump");
  await loseAnswer(page, "SendCommand", "Send the command");

  await click(page, "Send a command");
  await chooseCommand(page, "Stop the pump");
  await click(page, "Send the command");
  await expect(page).toHaveURL(/runs\/\d+$/);
  expect(await runCount(dakik)).toBe(2);
});

test("a double click confirms nothing unseen, and imports once", async ({ open }) => {
  const page = await open(Role.OPERATOR, "/jobs/import");
  const confirm = page.getByRole("button", { name: "Import jobs" });
  let imports = 0;

  await chooseFile(
    page,
    "plan.csv",
    "device,name,schedule type,schedule,command,timezone\npump-1,Stop,interval,12h,PUMP_STOP,UTC",
  );
  await click(page, "Import…");

  await page.route("**/ImportJobs", (route) => {
    imports++;

    return route.continue();
  });

  // The second half of a double click, which lands on the dialog that the first half has opened.
  await confirm.dispatchEvent("click", { detail: 2 });
  await click(page, "Go back");
  await expect(page.getByRole("dialog")).toBeHidden();
  await click(page, "Import…");
  expect(imports).toBe(0);

  // Both come before the page is drawn again.
  await confirm.evaluate((button: HTMLElement) => {
    button.click();
    button.click();
  });

  await expect(page.getByRole("row", { name: "pump-1" })).toContainText("Active");
  expect(imports).toBe(1);
});
