import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Language, type SettingsSchema } from "@dakik/client/notification/v1/settings";
import { test as base, type Dakik, expect } from "../rig";

export const chief = "chief@example.org";
export const markup = '<img src="x" onerror="alert(1)"><b>Bold</b>';

/** Those whom the rules let through come first. */
const people = [
  { name: "Işıl Çağ", email: "isil@example.org", title: "Mühendis", unit: "Sulama" },
  { name: "İlker Öz", email: "ilker@example.org", title: "Tekniker", unit: "İdari İşler" },
  { name: markup, email: "markup@example.org" },
  { name: "Adressiz Kişi", unit: "Bahçe" },
  { name: "Konuk Kişi", email: "guest@example.net" },
];

interface Staff {
  url: string;
  /** What the staff service answers. Anything but a list is a failure. */
  answer: unknown;
}

/** A server that has a staff service. */
export const test = base.extend<{ staff: Staff }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  staff: async ({}, use) => {
    const staff: Staff = { url: "", answer: people };
    const server = createServer((_, response) => response.end(JSON.stringify(staff.answer))).listen(0, "127.0.0.1");

    await once(server, "listening");
    staff.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/{date}`;
    await use(staff);
    server.close();
  },

  flags: ({ staff }, use) => use([`--staff-url=${staff.url}`]),
});

/** Switches the daily mail on, in a zone where it is about noon: both default times have come, and midnight is far. */
export async function switchOn(dakik: Dakik, settings: MessageInitShape<typeof SettingsSchema> = {}): Promise<void> {
  const behind = new Date().getUTCHours() - 12;
  const timezone = `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;

  await dakik.notification.addApprover({ email: chief });
  await dakik.notification.updateSettings({
    settings: { enabled: true, timezone, allowedDomains: ["example.org"], language: Language.ENGLISH, ...settings },
  });
}

/** Waits for today's record, and returns its date. */
export async function prepared(dakik: Dakik): Promise<string> {
  const date = async () => (await dakik.notification.listRuns({})).runs[0]?.date ?? "";

  await expect.poll(date).not.toBe("");

  return date();
}

/** The address of each mail that went to the staff. */
export async function greeted(dakik: Dakik): Promise<string[]> {
  const addresses = (await dakik.mails()).map((mail) => mail.to?.[0]?.address ?? "");

  return addresses.filter((address) => address !== chief).sort();
}
