import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Role } from "@dakik/client";
import { AlertKind } from "@dakik/client/admin/v1/alert";
import { test as base, checkLayout, expect } from "./fixtures";

interface Post {
  headers: IncomingHttpHeaders;
  body: string;
}

/** A webhook's receiver on the loopback interface, which answers with `status`. */
const test = base.extend<{ receiver: { url: string; status: number; posts: Post[] } }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  receiver: async ({}, use) => {
    const receiver = { url: "", status: 204, posts: [] as Post[] };
    const server = createServer(async (request, response) => {
      receiver.posts.push({ headers: request.headers, body: await text(request) });
      response.writeHead(receiver.status).end();
    });

    await once(server.listen(0, "127.0.0.1"), "listening");
    receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/private`;

    await use(receiver);
    server.close();
  },
});

function isSignedWith(secret: string, post: Post | undefined): boolean {
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
    .update(`${post?.headers["webhook-id"]}.${post?.headers["webhook-timestamp"]}.${post?.body}`)
    .digest("base64");

  return post?.headers["webhook-signature"] === `v1,${signature}`;
}

test("an admin is led to a subscription, and creates, tests, edits and deletes it", async ({
  open,
  dakik,
  receiver,
}) => {
  const page = await open(Role.ADMIN, "/");
  const dialog = page.getByRole("dialog");
  const rows = page.locator("tbody tr");
  const press = (name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();

  async function takeSecret(): Promise<string> {
    const secret = await dialog.getByRole("textbox", { name: "Secret" }).inputValue();

    await press("Done");

    return secret;
  }

  async function sendTest(name: string, outcome: string | RegExp): Promise<void> {
    await press(`Test: ${name}`);
    await press("Send a test");
    await expect(dialog).toContainText(outcome);
    await press("Done");
  }

  await page.getByRole("link", { name: "Add a subscription" }).click();
  await press("New subscription");
  await dialog.getByRole("textbox", { name: "Name" }).fill("Pager");
  await dialog.getByRole("radio", { name: "Webhook" }).check();
  await dialog.getByRole("textbox", { name: "URL" }).fill("pager");
  await dialog.getByRole("checkbox", { name: "Lost runs" }).check();
  await press("Create subscription");
  await expect(dialog.getByRole("textbox", { name: "URL" })).toHaveAccessibleDescription(/Write the whole URL/);
  await checkLayout(page, "subscription-form");

  await dialog.getByRole("textbox", { name: "URL" }).fill(receiver.url);
  await press("Create subscription");
  const first = await takeSecret();

  await sendTest("Pager", "Accepted for 127.0.0.1");
  expect(isSignedWith(first, receiver.posts.at(-1))).toBe(true);

  await press("New secret: Pager");
  await press("Replace secret");
  const second = await takeSecret();

  receiver.status = 503;
  await sendTest("Pager", /Not delivered.*503/);
  expect([first, second].map((secret) => isSignedWith(secret, receiver.posts.at(-1)))).toEqual([false, true]);

  await dakik.automation.sendCommand({
    deviceId: "pump-1",
    commandType: "PUMP_STOP",
    ackTimeout: { nanos: 100_000_000 },
    retry: {},
  });
  await expect(rows).toHaveText([/Pager.*Lost runs.*Failing.*503/]);
  await expect(page.getByRole("main")).not.toContainText("private");
  await checkLayout(page, "subscriptions");

  await press("Edit: Pager");
  await dialog.getByRole("textbox", { name: "Name" }).fill("Night shift");
  await dialog.getByRole("radio", { name: "Mail" }).check();
  await dialog.getByRole("textbox", { name: "Addresses" }).fill("ayse@example.org\nali@example.org");
  await dialog.getByRole("combobox", { name: "Device labels" }).fill("farm=north");
  await press("Save");
  await sendTest("Night shift", "Accepted for ali@example.org");
  expect((await dakik.mails()).map(({ to }) => to?.[0]?.address)).toContain("ali@example.org");
  expect((await dakik.admin.listSubscriptions({})).subscriptions).toMatchObject([
    { name: "Night shift", kinds: [AlertKind.RUN_LOST], deviceLabels: { farm: "north" } },
  ]);

  await press("Delete: Night shift");
  await press("Delete subscription");
  await expect(page.getByText("Nobody is told of alerts yet")).toBeVisible();
});

const withoutMail = base.extend({ flags: ["--mail-dry-run="] });

withoutMail("without a mail server, the page says what is missing and offers a chat", async ({ open }) => {
  const page = await open(Role.ADMIN, "/subscriptions");

  await expect(page.getByRole("main")).toContainText("Start it with --smtp-url");
  await page.getByRole("button", { name: "New subscription" }).click();
  await expect(page.getByRole("radio", { name: "Chat" })).toBeChecked();
  await page.getByRole("radio", { name: "Mail" }).check();
  await expect(page.getByRole("dialog")).toContainText("Dakik has no mail server");
  await expect(page.getByRole("button", { name: "Create subscription" })).toBeDisabled();
});
