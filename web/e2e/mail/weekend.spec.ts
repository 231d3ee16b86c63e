import { timestampDate } from "@bufbuild/protobuf/wkt";
import { Role } from "@dakik/client";
import { RunStage, RunStatus } from "@dakik/client/notification/v1/run";
import { Weekday } from "@dakik/client/notification/v1/settings";
import { checkLayout, type Dakik, expect } from "../fixtures";
import { friday, monday, saturday, sunday, test } from "../fixtures/clock";
import { approver, enableDailyMail, mailedLink, mailedStaff, waitForToday } from "../fixtures/mail";

const workingDays = [Weekday.MONDAY, Weekday.TUESDAY, Weekday.WEDNESDAY, Weekday.THURSDAY, Weekday.FRIDAY];

const birthdays: Record<string, object[]> = {
  [friday]: [{ name: "Işıl Çağ", email: "isil@example.org", title: "Mühendis", unit: "Sulama" }],
  [saturday]: [
    { name: "İlker Öz", email: "ilker@example.org", title: "Prof. Dr.", unit: "İktisadi ve İdari Bilimler Fakültesi" },
    { name: "Gül Şen", email: "gul@example.org" },
    { name: "Adressiz Kişi" },
  ],
  [sunday]: [{ name: "Ümit Ağa", email: "umit@example.org", unit: "Bahçe" }],
  [monday]: [{ name: "Oya Er", email: "oya@example.org" }],
};

test.beforeEach(({ staff }) => {
  staff.answer = (date: string) => birthdays[date] ?? [];
});

async function statuses(dakik: Dakik): Promise<Record<string, string>> {
  const { runs } = await dakik.notification.listRuns({});

  return Object.fromEntries(runs.map((run) => [run.date, RunStatus[run.status]]));
}

test("Friday's mail has the weekend approved in one visit on a phone, and each day goes on its day", async ({
  page,
  dakik,
  restartAt,
}) => {
  const day = (name: string) => page.getByRole("region", { name });
  const dialog = page.getByRole("dialog");

  await enableDailyMail(dakik, { timezone: "UTC", workingDays });
  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto(await mailedLink(dakik, /http\S+\/mail\S*/));
  await page.getByLabel("Email address").fill(approver);
  await page.getByRole("button", { name: "Mail me a link" }).click();
  await page.goto(await mailedLink(dakik, /http\S+\/sign-in\/link#\S+/));
  await page.getByRole("button", { name: "Sign in and continue" }).click();

  await expect(page).toHaveURL("/mail");
  await expect(page.getByRole("button", { name: "Approve 3 days" })).toBeInViewport();
  await expect(day("Friday").getByRole("listitem")).toHaveText([/Işıl Çağ/]);
  await expect(day("Saturday").getByRole("listitem")).toHaveText([/İlker Öz/, /Gül Şen/]);
  await expect(day("Sunday").getByRole("listitem")).toHaveText([/Ümit Ağa/]);
  await checkLayout(page, "mail-weekend");

  await page.setViewportSize({ width: 375, height: 740 });
  await page.getByRole("button", { name: "Approve 3 days" }).click();
  await expect(dialog.getByRole("listitem")).toHaveText([
    /Friday,? 2 March: 1 person.*as soon as/,
    /Saturday,? 3 March: 2 people.*on Saturday,? 3 March at 10:00/,
    /Sunday,? 4 March: 1 person.*on Sunday,? 4 March at 10:00/,
  ]);
  await checkLayout(page, "mail-weekend-approve");
  expect(await mailedStaff(dakik)).toEqual([]);

  await page.setViewportSize({ width: 375, height: 740 });
  await dialog.getByRole("button", { name: "Approve 3 days" }).click();
  await expect(day("Friday")).toContainText("The mail was sent to 1 person.");
  await expect(day("Sunday")).toContainText(/Approved: 1 person.*Sending starts on Sunday,? 4 March at 10:00/);
  await checkLayout(page, "mail-weekend-approved");
  await page.close();
  expect(await mailedStaff(dakik)).toEqual(["isil@example.org"]);

  for (const [date, mailed] of [
    [saturday, ["gul", "ilker", "isil"]],
    [sunday, ["gul", "ilker", "isil", "umit"]],
  ] as const) {
    await restartAt(`${date}T09:59:57Z`);
    await expect.poll(async () => (await dakik.notification.getRun({ date })).run?.stage).toBe(RunStage.SENT);
    expect(await mailedStaff(dakik)).toEqual(mailed.map((name) => `${name}@example.org`));

    const { recipients } = await dakik.notification.listRecipients({ date });
    const hours = recipients.flatMap(({ sentAt }) => (sentAt ? timestampDate(sentAt).toJSON().slice(0, 13) : []));

    expect(new Set(hours)).toEqual(new Set([`${date}T10`]));
  }
});

test("days with a gap between them are approved together, and one that was not shown is not", async ({
  open,
  dakik,
}) => {
  await enableDailyMail(dakik, { timezone: "UTC" });
  await waitForToday(dakik);

  const page = await open(Role.MAIL_ADMIN, "/mail");
  const dialog = page.getByRole("dialog");

  await page.getByRole("button", { name: "Prepare a day ahead" }).click();
  await expect(dialog.getByRole("option")).toHaveCount(16);
  await dialog.getByLabel("Date").selectOption(monday);
  await expect(dialog).toContainText("To be mailed: 1. Excluded: 0.");
  await checkLayout(page, "mail-prepare-ahead");
  await dialog.getByRole("button", { name: "Prepare the list" }).click();

  await page.getByRole("button", { name: "Approve 2 days" }).click();
  await dakik.notification.createRun({ date: saturday });
  await dakik.notification.createRun({ date: sunday });
  await expect(page.getByText("4 days are waiting for approval")).toBeVisible();
  await dialog.getByRole("button", { name: "Approve 2 days" }).click();
  await expect(page.getByText("2 days are approved.")).toBeVisible();
  expect(await statuses(dakik)).toMatchObject({
    [saturday]: "PENDING_APPROVAL",
    [sunday]: "PENDING_APPROVAL",
    [monday]: "APPROVED",
  });

  await page.goto(`/mail/${friday}`);
  await expect(page.getByText("The mail was sent to 1 person.")).toBeVisible();
  await expect(page.getByText("2 other days are waiting for approval")).toBeVisible();
  await checkLayout(page, "mail-day-others");
  await page.getByRole("link", { name: "See them together" }).click();

  await page.getByRole("region", { name: "Sunday" }).getByRole("button", { name: "Approve this day" }).click();
  await dialog.getByRole("button", { name: "Approve the day" }).click();
  await expect(dialog).toBeHidden();
  expect(await statuses(dakik)).toMatchObject({ [saturday]: "PENDING_APPROVAL", [sunday]: "APPROVED" });
});

test("switching on after days asks about old greetings, and lost days say why", async ({ open, dakik, restartAt }) => {
  await enableDailyMail(dakik, { timezone: "UTC", notificationTime: "18:00" });
  await dakik.notification.approveRun({ date: await waitForToday(dakik) });
  await dakik.notification.createRun({ date: saturday });
  await dakik.notification.updateSettings({ settings: { enabled: false } });
  await restartAt(`${monday}T08:00Z`);

  const page = await open(Role.MAIL_ADMIN, "/mail/settings");
  const dialog = page.getByRole("dialog");

  await page.getByRole("button", { name: "Switch sending on" }).click();
  await expect(dialog).toContainText("Each day's list will be prepared");
  await expect(dialog).toContainText("1 approved greeting of past days was not sent");
  await expect(dialog.getByRole("button", { name: "Switch sending on" })).toBeDisabled();
  await checkLayout(page, "mail-overdue");
  await dialog.getByLabel("Leave out the old greetings").check();
  await dialog.getByRole("button", { name: "Switch sending on" }).click();
  await expect(dialog).toBeHidden();

  await page.goto(`/mail/${friday}`);
  await expect(page.getByRole("row", { name: "Işıl" })).toContainText("The day passed while sending was off");
  expect(await mailedStaff(dakik)).toEqual([]);

  await open(Role.VIEWER, "/mail");
  await expect(page.getByRole("row", { name: "3 March" })).toContainText("Nobody approved it before the day ended.");
  await expect(page.getByRole("row", { name: "4 March" })).toContainText("The daily mail was switched off.");
  await checkLayout(page, "mail-lost");

  await page.getByRole("link", { name: "4 March" }).click();
  await expect(page.getByText("No list was prepared.")).toBeVisible();
  await checkLayout(page, "mail-day-lost");
});

test("a change of zone says first what it would lose or mail, and holidays are kept as ranges", async ({
  open,
  dakik,
}) => {
  await enableDailyMail(dakik, { timezone: "UTC", holidays: ["2035-01-01"] });
  await waitForToday(dakik);

  const page = await open(Role.MAIL_ADMIN, "/mail/settings");
  const dialog = page.getByRole("dialog");
  const save = page.getByRole("main").getByRole("button", { name: "Save" });

  async function tryZone(zone: string, warning: RegExp): Promise<void> {
    await page.getByRole("combobox", { name: "Time zone" }).fill(zone);
    await page.getByRole("option", { name: zone }).click();
    await save.click();
    await expect(dialog).toContainText(warning);
  }

  await tryZone("Pacific/Kiritimati", /These greetings would be lost: Friday,? 2 March/);
  await checkLayout(page, "mail-zone");
  await dialog.getByRole("button", { name: "Go back" }).click();

  await dakik.notification.updateSettings({ settings: { notificationTime: "12:00" } });
  await dakik.notification.approveRun({ date: friday });
  await expect(page.getByLabel("Sending time")).toHaveValue("12:00");
  await tryZone("Europe/Istanbul", /1 person will be mailed at once/);
  await dialog.getByRole("button", { name: "Go back" }).click();
  await page.getByRole("button", { name: "Discard changes" }).click();

  await page.getByLabel("Friday").check();
  await page.getByLabel("Monday").check();
  await page.getByLabel("Reminder time").fill("15:00");
  await page.getByRole("button", { name: "Add a holiday" }).click();
  await dialog.getByLabel("First day").fill("2035-04-23");
  await dialog.getByLabel("Last day").fill("2053-04-25");
  await page.keyboard.press("Enter");
  await expect(dialog.getByLabel("Last day")).toHaveAccessibleDescription(/at most 90 days/);
  await checkLayout(page, "mail-holiday");
  await dialog.getByLabel("Last day").fill("2035-04-25");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog).toBeHidden();
  await checkLayout(page, "mail-settings-days");

  await save.click();
  await expect(dialog.getByRole("definition")).toHaveText(["15:00", "Monday, Friday", /^23\s?–\s?25 April 2035$/]);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog).toBeHidden();

  expect((await dakik.notification.getSettings({})).settings).toMatchObject({
    timezone: "UTC",
    reminderTime: "15:00",
    workingDays: [Weekday.MONDAY, Weekday.FRIDAY],
    holidays: ["2035-01-01", "2035-04-23", "2035-04-24", "2035-04-25"],
  });
  expect(await mailedStaff(dakik)).toEqual([]);
});
