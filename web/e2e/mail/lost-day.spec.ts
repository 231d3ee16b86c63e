import { Role } from "@dakik/client";
import { expect } from "../fixtures";
import { test as base, monday, saturday } from "../fixtures/clock";
import { enableDailyMail, waitForToday } from "../fixtures/mail";

const test = base.extend({
  flags: ({ flags }, use) => use(flags.filter((flag) => !flag.startsWith("--staff-url"))),
});

test("lost days add up in the report, and one without a list leads to its people", async ({
  open,
  dakik,
  restartAt,
}) => {
  const roster = "name,email,birth_date\nIşıl Çağ,isil@example.org,1980-03-02\nGül Şen,gul@example.org,1981-03-03\n";

  await dakik.notification.importRoster({ upload: { content: new TextEncoder().encode(roster) } });
  await enableDailyMail(dakik, { timezone: "UTC" });
  await waitForToday(dakik);
  await restartAt(`${monday}T10:30Z`);

  const page = await open(Role.MAIL_ADMIN, "/mail/report");
  const fridaysCells = page.getByRole("row", { name: "2 Mar" }).getByRole("cell");

  await expect(page.getByRole("columnheader").nth(6)).toHaveText("Not mailed");
  await expect(fridaysCells).toHaveText([/2 Mar/, "Missed", "1", "", "", "", "1", ""]);

  await page.goto(`/mail/${saturday}`);
  await page.getByRole("link", { name: "See this day's people in the roster" }).click();
  await expect(page.getByRole("row", { name: "@example.org" })).toHaveText([/Gül Şen/]);
});
