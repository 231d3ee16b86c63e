import { Role } from "@dakik/client";
import { LeapDay } from "@dakik/client/notification/v1/settings";
import type { Page } from "@playwright/test";
import { checkLayout, expect, test } from "./fixtures";
import { chooseFile, downloadedText, dropZeros, exportCsv, inWindows1254 } from "./fixtures/files";
import { enableDailyMail, waitForToday } from "./fixtures/mail";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).press("Enter");
const plan = (page: Page) => page.getByRole("region", { name: "What the file would do" });

async function choose(page: Page, name: string, option: string): Promise<void> {
  await page.getByRole("combobox", { name, exact: true }).click();
  await page.getByRole("option", { name: option }).click();
}

function wateringPlan(device: string): Buffer {
  return inWindows1254(
    [
      "Cihaz;Ad;Zamanlama türü;Zamanlama;Komut;Açıklama",
      "pump-1;Işıklı tarla;cron;0 6 29 2 *;PUMP_STOP;",
      `${device};Şeftali bahçesi;aralık;12h;PUMP_STOP;yeni`,
    ].join("\r\n"),
  );
}

test("jobs come from a Turkish Excel file once it is mended, and go out and in again unchanged", async ({
  open,
  dakik,
}) => {
  const page = await open(Role.OPERATOR, "/jobs/import");
  const errors = page.getByRole("list", { name: "The file cannot be imported" }).getByRole("listitem");
  const names = async () => (await dakik.automation.listJobs({})).jobs.map(({ name }) => name).sort();

  await chooseFile(page, "plan.csv", wateringPlan("4,00000E+15"));
  await expect(page.getByRole("combobox", { name: "Encoding" })).toHaveAttribute("aria-invalid", "true");
  await press(page, "Read it as Turkish Excel's");
  await expect(errors).toHaveText([
    /Cihaz \(A\).*made a number of the id.*Format the column as Text.*Row 3 4,00000E\+15/,
  ]);
  await checkLayout(page, "import-faults");

  await chooseFile(page, "plan.csv", wateringPlan("valve-2"));
  await page.getByRole("combobox", { name: "Time zone" }).fill("istanbul");
  await page.keyboard.press("Tab");
  await expect(plan(page)).toContainText(/New jobs2.*Europe\/Istanbul/);
  await expect(page.getByText("Columns that are not read: Açıklama (F).")).toBeVisible();
  await press(page, "Import…");
  expect(await names()).toEqual([]);
  await press(page, "Import jobs");
  await expect(page).toHaveURL("/jobs");
  expect(await names()).toEqual(["Işıklı tarla", "Şeftali bahçesi"]);

  await page.getByRole("searchbox", { name: "Device" }).fill("valve-2");
  await expect(page).toHaveURL(/valve-2/);
  const file = await exportCsv(page, "semicolons");

  expect(file.split("\r\n")).toEqual([
    expect.stringMatching(/^\uFEFFdevice_id;/),
    expect.stringContaining(";Şeftali bahçesi;"),
    "",
  ]);

  await page.getByRole("link", { name: "Import" }).click();
  await chooseFile(page, "jobs.csv", file);
  await expect(plan(page)).toContainText("would change nothing");

  // A job that changes after the dry run is not overwritten unseen.
  await chooseFile(page, "jobs.csv", file.replace(";12h;", ";6h;"));
  await expect(plan(page).getByRole("row", { name: "Şeftali" })).toContainText("Schedule: 12h → 6h");
  await press(page, "Import…");

  const [job] = (await dakik.automation.listJobs({ deviceId: "valve-2" })).jobs;
  await dakik.automation.updateJob({ job: { id: job?.id, scheduleExpr: "8h" } });
  await press(page, "Import jobs");
  await expect(plan(page).getByRole("row", { name: "Şeftali" })).toContainText("Schedule: 8h → 6h");
  await checkLayout(page, "import-plan");
});

test("the guide names every column of a job in words that an import knows", async ({ open, dakik }) => {
  const page = await open(Role.OPERATOR, "/jobs/import");
  const cells = page.locator("tbody td:first-child");

  for (const [first, backlog] of [
    ["Device", "Backlog"],
    ["Cihaz", "Birikenler"],
  ] as const) {
    await expect(cells).toContainText([first, backlog]);

    const headers = await cells.allInnerTexts();
    const row = ["pump-1", "Stop", "interval", "12h", "", "PUMP_STOP"];
    const content = Buffer.from(`${headers.join(";")}\n${row.join(";")}`);
    const known: string[] = [];

    for await (const { update } of dakik.automation.importJobs({ upload: { content }, validateOnly: true })) {
      if (update.case === "summary") {
        known.push(...(update.value.report?.headers.flatMap(({ column, text }) => (column ? text : [])) ?? []));
      }
    }

    expect(known).toEqual(headers);
    expect(headers.filter((header) => !/^\p{Lu}[^_]*$/u.test(header))).toEqual([]);
    await page.getByRole("button", { name: /^(Türkçe|English)$/ }).click();
  }
});

test("a roster with its own headers and unclear dates picks the day's people", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/mail/roster/import");

  await dropZeros(page, "huge.csv", 32 * 2 ** 20 + 1);
  await expect(page.getByRole("alert")).toContainText("huge.csv is larger than 32 MiB, and was not sent");

  await chooseFile(page, "staff.csv", "Kim;E-posta;Doğum Tarihi\nIşıl Çağ;isil@example.org;03/04/1990");
  await choose(page, "Name", "Kim (A)");
  await choose(page, "Order of dates", "Day first");
  await expect(plan(page).getByRole("row", { name: "Işıl Çağ" })).toContainText("isil@example.org3 April");
  await press(page, "Import…");
  await press(page, "Save the roster");
  await expect(page.getByText(/Uploaded by admin on/)).toBeVisible();

  await press(page, "Use 1 March");
  await page.getByRole("dialog").getByRole("button", { name: "Use 1 March" }).click();
  await expect(page.getByRole("button", { name: "Use 28 February" })).toBeVisible();
  expect((await dakik.notification.getSettings({})).settings?.leapDay).toBe(LeapDay.MARCH_1);
  await checkLayout(page, "roster");

  // The settings' zone has the date of UTC, which may turn meanwhile.
  const dates = [0, 86_400_000].map((ahead) => `1988${new Date(Date.now() + ahead).toISOString().slice(4, 10)}`);
  const people = dates.map((date) => `İlker Öz,ilker@example.org,${date}\nAdressiz Kişi,,${date}`);

  await page.getByRole("link", { name: "Replace the roster" }).click();
  await chooseFile(page, "staff.csv", ["name,email,date", ...people].join("\n"));
  await expect(plan(page)).toContainText(/no usable address.*Row 3.*present roster, of 1 person.*Who goes.*Işıl Çağ/);
  await press(page, "Import…");
  await press(page, "Replace the roster");
  await expect(page.getByRole("row", { name: "İlker Öz" })).toHaveCount(2);

  await enableDailyMail(dakik);
  await page.goto(`/mail/${await waitForToday(dakik)}`);
  expect(await exportCsv(page, "commas")).toMatch(/,İlker Öz,.*\r\n.*,Adressiz Kişi,.*\r\n$/);

  await page.goto("/mail/blocklist/import");
  await chooseFile(page, "sample.csv", await downloadedText(page.getByRole("button", { name: "Download a sample" })));
  await press(page, "Import…");
  await press(page, "Block");
  await expect(page.getByRole("row", { name: "name@example.org" })).toContainText("Asked not to be mailed");
});
