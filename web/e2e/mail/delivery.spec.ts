import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Role } from "@dakik/client";
import { checkLayout, expect } from "../fixtures";
import { approver, test as base, enableDailyMail, waitForToday } from "../fixtures/mail";

/** A mail server that can do what a dry run cannot: refuse a mailbox, and hang up once it has a mail. */
interface FakeSmtp {
  url: string;
  received: string[];
  refuses?: string;
  putsOff?: string;
  hangsUpOn?: string;
}

function serveSmtp(socket: Socket, smtp: FakeSmtp): void {
  let to = "";
  let inBody = false;

  function answer(line: string): string | undefined {
    if (!inBody) {
      to = line.match(/^RCPT TO:<(.*)>/)?.[1] ?? to;
      inBody = line === "DATA";

      if (line.startsWith("RCPT") && to === smtp.refuses) {
        return "550 5.1.1 no such user";
      }

      if (line.startsWith("RCPT") && to === smtp.putsOff) {
        return "451 4.3.0 try again later";
      }

      return { DATA: "354 go on", QUIT: "221 bye" }[line] ?? "250 ok";
    }

    if (line !== ".") {
      return undefined;
    }

    inBody = false;
    smtp.received.push(to);

    return to === smtp.hangsUpOn ? void socket.destroy() : "250 queued";
  }

  socket.write("220 ready\r\n");

  createInterface(socket)
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      const reply = answer(line);

      if (reply) {
        socket.write(`${reply}\r\n`);
      }
    });
}

const test = base.extend<{ smtp: FakeSmtp }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  smtp: async ({}, use) => {
    const smtp: FakeSmtp = { url: "", received: [] };
    const server = createServer((socket) => serveSmtp(socket, smtp)).listen(0, "127.0.0.1");

    await once(server, "listening");
    smtp.url = `smtp://127.0.0.1:${(server.address() as AddressInfo).port}?tls=none`;
    await use(smtp);
    server.close();
  },

  flags: ({ flags, smtp }, use) =>
    use([...flags, "--mail-dry-run=", `--smtp-url=${smtp.url}`, "--mail-from=dakik@example.org"]),
});

test("failures are made plain, and a resend that may double says so first", async ({ open, dakik, smtp }) => {
  smtp.refuses = "isil@example.org";
  smtp.hangsUpOn = "markup@example.org";
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);
  const page = await open(Role.APPROVER, `/mail/${date}`);
  const dialog = page.getByRole("dialog");
  const greeted = () => smtp.received.filter((address) => address !== approver);
  const unknown = page.getByRole("status").filter({ hasText: "1 mail may or may not have arrived" });

  await dakik.notification.approveRun({ date });
  await expect(page.getByText("1 mail was rejected")).toBeVisible();
  await expect(unknown).toBeVisible();
  await page.getByRole("row", { name: "Işıl" }).getByRole("button", { name: "Details" }).click();
  await expect(page.getByRole("table")).toContainText("no such user");
  await checkLayout(page, "mail-day-trouble");

  smtp.refuses = smtp.hangsUpOn = undefined;
  await page.getByRole("row", { name: "Işıl" }).getByRole("button", { name: "Send again" }).click();
  await expect(dialog).toContainText("The first mail did not arrive");
  await dialog.getByRole("button", { name: "Send again" }).click();
  await expect(page.getByText("The mail was sent to 2 people")).toBeVisible();

  await unknown.getByRole("link", { name: "Show who" }).click();
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("button", { name: "Send again" }).click();
  await expect(dialog).toContainText("This person may get the mail twice");
  await checkLayout(page, "mail-resend");
  expect(greeted()).toEqual(["ilker@example.org", "markup@example.org", "isil@example.org"]);

  await dialog.getByRole("button", { name: "Send again anyway" }).click();
  await expect(page.getByText("The mail was sent to 3 people.")).toBeVisible();
  expect(greeted().slice(3)).toEqual(["markup@example.org"]);
});

test("a day with a rejected mail is not called sent, and an approver acknowledges its alert", async ({
  open,
  dakik,
  smtp,
}) => {
  smtp.refuses = "isil@example.org";
  await enableDailyMail(dakik);
  await dakik.notification.approveRun({ date: await waitForToday(dakik) });

  const page = await open(Role.ADMIN, "/");
  await expect(page.getByRole("region", { name: "Today's mail" })).toContainText("Finished with problems");

  await open(Role.APPROVER, "/");
  await page.getByRole("link", { name: "1 open alert" }).click();
  await expect(page.getByRole("list", { name: "Alerts" })).toContainText("rejected or unknown mail");
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Acknowledge" }).click();
  await expect(page.getByText("No alert is open")).toBeVisible();
});

test("a resend that is put off says when it is tried next, and excluding it keeps the doubt", async ({
  open,
  dakik,
  smtp,
}) => {
  smtp.hangsUpOn = "markup@example.org";
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);
  const page = await open(Role.APPROVER, `/mail/${date}`);
  const dialog = page.getByRole("dialog");
  const row = page.getByRole("row", { name: "markup@example.org" });

  await dakik.notification.approveRun({ date });
  await row.getByRole("button", { name: "Send again" }).click();
  smtp.putsOff = "markup@example.org";
  await dialog.getByRole("button", { name: "Send again anyway" }).click();

  await expect(page.getByText("The mail to 1 person cannot be sent at the moment.")).toBeVisible();
  await expect(page.getByRole("status", { name: "Some approved mails cannot be sent" })).toBeVisible();
  await expect(row).toContainText(/Next try: .*An earlier mail may have arrived/);
  await checkLayout(page, "mail-day-retrying");

  await row.getByRole("button", { name: "Exclude" }).click();
  await expect(dialog).toContainText("goes back to “Outcome unknown”");
  await dialog.getByRole("button", { name: "Exclude" }).click();
  await expect(row).toContainText("Outcome unknown");
});

const slow = test.extend({ flags: ({ flags }, use) => use([...flags, "--mail-rate=120"]) });

slow("a day of 10,000 is drawn a page at a time, and shows its progress", async ({ open, dakik, staff }) => {
  staff.answer = Array.from({ length: 10_000 }, (_, n) => ({ name: `Person ${n}`, email: `p${n}@example.org` }));
  await enableDailyMail(dakik);

  const date = await waitForToday(dakik);
  const page = await open(Role.APPROVER, `/mail/${date}`);

  await expect(page.getByText("The mail to 10,000 people is waiting")).toBeVisible();
  await expect(page.getByRole("status", { name: "This list is unusually long" })).toBeVisible();
  await expect(page.getByRole("row")).toHaveCount(51);
  await page.getByLabel("Search").fill("person 9999");
  await expect(page.getByRole("row")).toHaveCount(2);

  await dakik.notification.approveRun({ date });
  await expect(page.getByText(/^[1-9]\d* of 10,000 done/)).toBeVisible();
  await checkLayout(page, "mail-day-sending");
});

base("a failing duty is shown, with its cause", async ({ open, dakik, staff }) => {
  staff.answer = "not a list";
  await enableDailyMail(dakik);

  const page = await open(Role.APPROVER, "/mail");

  await expect(page.getByRole("status", { name: "A day's list cannot be prepared" })).toContainText("cannot fetch");
  await expect(page.getByText("This is a dry run")).toBeVisible();
  await checkLayout(page, "mail-failing");
});
