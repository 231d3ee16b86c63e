import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "../fixtures";
import { chooseFile } from "../fixtures/files";
import { enableDailyMail, waitForToday } from "../fixtures/mail";

test("a roster's statuses are asked about, and losing most of it needs a tick", async ({ open, dakik }) => {
  // The daily mail is enabled in a zone that has the date of UTC.
  const today = `1988${new Date().toISOString().slice(4, 10)}`;
  const staff = Array.from({ length: 24 }, (_, at) => `Kişi ${at};k${at}@example.org;${today}`);
  const content = new TextEncoder().encode(["Ad Soyad;E-posta;Doğum Tarihi", ...staff].join("\n"));

  await dakik.notification.importRoster({ upload: { content } });
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);
  const page = await open(Role.MAIL_ADMIN, "/mail/roster/import");
  const plan = page.getByRole("region", { name: "What the file would do" });
  const status = (name: string, label: string) => page.getByRole("radiogroup", { name }).getByLabel(label);

  const rows = [
    "Ad Soyad;E-posta;Doğum Tarihi;Durum;Yerleşke",
    `${staff[0]};Aktif;Merkez`,
    `${staff[1]};Vefat;Merkez`,
    `${staff[2]};Aktif;Işıklar`,
    "Işık Er;isik@example.org;03.04.1985;Kod 7;Merkez",
    "Can Su;can@example.org;03.04.1985;Kod 9;Merkez",
    "Eda Ay;eda@example.org;03.04.1950;Emekli;Merkez",
    "Ali Ak;ali@example.org;01.01.1900;Aktif;Merkez",
  ];

  await chooseFile(page, "staff.csv", rows.join("\n"));
  await expect(page.getByText("Dakik cannot tell whether")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
  await checkLayout(page, "roster-questions");

  await status("Kod 7", "Keep").check();
  await status("Kod 9", "Leave out").check();
  await expect(status("Vefat", "Leave out")).toBeChecked();
  await status("Emekli", "Keep").check();

  await page.getByRole("button", { name: "Filter by a column" }).click();
  await page.getByRole("combobox", { name: "Column" }).click();
  await page.getByRole("option", { name: "Yerleşke" }).click();
  await page.getByRole("combobox", { name: "Rule" }).click();
  await page.getByRole("option", { name: "Leave these out" }).click();
  await page.getByPlaceholder("Type one").fill("isiklar");
  await page.keyboard.press("Enter");

  await expect(plan).toContainText(/stands in for a missing one.*Row 8/);
  await expect(plan).toContainText(
    /New2Gone23.*2 rows are left out for their status.*1 row is left out by a filter.23 people on days/,
  );
  await expect(plan.getByRole("table", { name: "Who comes" }).getByRole("row")).toHaveText([/Person/, /Işık/, /Eda/]);
  await checkLayout(page, "roster-changes");
  await plan.getByText("Who goes").click();
  await expect(plan.getByRole("row", { name: "k1@example.org" })).toHaveText([/no longer has them/, /Kişi 1/]);

  await page.getByRole("button", { name: "Import…" }).click();
  await expect(page.getByRole("button", { name: "Replace the roster" })).toBeDisabled();
  await checkLayout(page, "roster-removals");
  expect((await dakik.notification.getRoster({})).roster?.peopleCount).toBe(24);

  await page.getByLabel("Yes, remove 23 people").check();
  await page.getByRole("button", { name: "Replace the roster" }).click();
  await expect(page.getByRole("heading", { name: "The roster is saved" })).toBeVisible();
  await expect(page.getByRole("row", { name: "k1@example.org" })).toContainText("no longer has them on this day");
  await checkLayout(page, "roster-conflicts");
  await page.getByRole("link", { name: "Go to the roster" }).click();
  await expect(page).toHaveURL("/mail/roster");
  await expect(page.getByRole("row")).toHaveText([/Person/, /Kişi 0/, /Işık/, /Eda/]);
  expect((await dakik.notification.getRun({ date })).run?.counts).toMatchObject({ pending: 1, excluded: 23 });

  await page.getByLabel("Search").fill("isik er");
  await expect(page.getByRole("row")).toHaveText([/Person/, /Işık/]);

  await page.goto("/mail/roster?date=2027-04-03");
  await expect(page.getByLabel("Day", { exact: true })).toHaveValue("2027-04-03");
  await expect(page.getByRole("row")).toHaveText([/Person/, /Işık/, /Eda/]);

  await page.goto("/mail/roster/import");
  await chooseFile(page, "next-week.csv", rows.join("\n"));
  await expect(plan).toBeVisible();
  await expect(status("Kod 9", "Leave out")).toBeChecked();
  await expect(status("Emekli", "Keep")).toBeChecked();
});

test("the preview names the blocked people whose address changes or goes", async ({ dakik, open }) => {
  const header = "name,email,date";
  const staff = [header, "Işık Er,isik.er@example.org,1985-04-03", "Can Su,can@example.org,1990-05-06"];

  await dakik.notification.importRoster({ upload: { content: new TextEncoder().encode(staff.join("\n")) } });
  await dakik.notification.addToBlocklist({ email: "isik.er@example.org" });
  await dakik.notification.addToBlocklist({ email: "can@example.org" });

  const page = await open(Role.MAIL_ADMIN, "/mail/roster/import");

  await chooseFile(page, "staff.csv", `${header}\nIşık Ak,isik.ak@example.org,1985-04-03`);
  await expect(page.getByRole("table", { name: "Blocked at a new address" })).toContainText("isik.ak@example.org");
  await expect(page.getByRole("table", { name: "Blocked, and not found" })).toContainText("can@example.org");
  await checkLayout(page, "roster-blocks");

  await page.getByRole("button", { name: "Import…" }).click();
  await page.getByRole("button", { name: "Replace the roster" }).click();
  await expect(page).toHaveURL("/mail/roster");

  const { entries } = await dakik.notification.listBlocklist({});

  expect(entries.map((entry) => entry.email)).toContain("isik.ak@example.org");
});

test("a status under an unknown header is asked about, and a corrected address is added to its day", async ({
  open,
  dakik,
}) => {
  const today = `1988${new Date().toISOString().slice(4, 10)}`;
  const content = new TextEncoder().encode(`name,email,date\nIşık Er,yanlis@example.org,${today}`);

  await dakik.notification.importRoster({ upload: { content } });
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);
  const page = await open(Role.MAIL_ADMIN, "/mail/roster/import");
  const rows = [
    "name,email,date,Medeni,Hal",
    `Işık Er,isik@example.org,${today},Eşi vefat,Aktif`,
    `Can Su,can@example.org,${today},Evli,Vefat`,
  ];

  await chooseFile(page, "staff.csv", rows.join("\n"));
  await expect(page.getByRole("listitem").filter({ hasText: "Column E (“Hal”) is not read" })).toContainText("Vefat");
  await checkLayout(page, "roster-unread-status");
  await page.getByRole("button", { name: "This column does not matter" }).first().click();
  await expect(page.getByText("Eşi vefat")).toBeHidden();
  await page.getByRole("button", { name: "Read it as" }).click();
  await page.getByRole("button", { name: "Import…" }).click();
  await page.getByRole("button", { name: "Replace the roster" }).click();
  await page.getByRole("row", { name: "isik@example.org" }).getByRole("link").click();

  await expect(page.getByRole("button", { name: /^Add/ })).toHaveCount(1);
  await expect(page.getByText("as Işık Er, yanlis@example.org")).toBeVisible();
  await checkLayout(page, "mail-day-missing");
  await page.getByRole("button", { name: "Add Işık Er" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Add" }).click();
  await expect(page.getByText("Missing from this day")).toBeHidden();

  await dakik.notification.approveRun({ date });
  await expect(page.getByRole("row", { name: "isik@example.org" })).toContainText("Sent");
});
