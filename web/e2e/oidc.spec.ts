import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect } from "./fixtures";

const person = "deniz@example.org";

const test = base.extend<{ group: string }>({
  group: ["dakik-admins", { option: true }],

  flags: async ({ group }, use) => {
    const provider = spawn("go", ["run", "./internal/tools/oidcprovider", person, group], {
      cwd: join(import.meta.dirname, "../.."),
      stdio: ["pipe", "pipe", "inherit"],
    });

    const exited = once(provider, "exit");
    const { value: line } = await createInterface(provider.stdout)[Symbol.asyncIterator]().next();
    expect(line, "the provider's registration").toBeDefined();
    const { issuer, id, secret } = JSON.parse(line);

    await use([
      `--oidc-issuer=${issuer}`,
      `--oidc-client-id=${id}`,
      `--oidc-client-secret=${secret}`,
      "--oidc-scope=email,groups",
      "--oidc-roles-claim=groups",
      "--oidc-role=dakik-admins=admin",
    ]);

    provider.stdin.end();
    await exited;
  },
});

test("a deep link survives signing in by OIDC, and the audit trail names the person", async ({ page, dakik }) => {
  await page.goto("/audit?action=SignInWithOidc");
  await page.getByRole("link", { name: "Sign in with your work account" }).click();

  await expect(page).toHaveURL("/audit?action=SignInWithOidc");
  await expect(page.getByRole("row", { name: "SignInWithOidc" })).toContainText(person);

  await page.getByRole("link", { name: "Keys" }).click();
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("north gateway");
  await page.getByRole("checkbox", { name: "Gateway" }).check();
  await page.getByRole("button", { name: "Create key" }).click();
  await expect(page.getByRole("dialog", { name: "The key for north gateway" })).toBeVisible();

  const { entries } = await dakik.admin.listAuditEntries({ action: "CreateApiKey" });
  expect(entries[0]).toMatchObject({ actor: person, actorId: "oidc/u-7" });
});

test.describe(() => {
  test.use({ group: "admin" });

  test("a person with no role is told so, and stays out", async ({ page, dakik }) => {
    await page.goto("/keys");
    await page.getByRole("link", { name: "Sign in with your work account" }).click();
    await expect(page.getByRole("alert")).toContainText("Your account has no role");

    await page.goto("/keys");
    await expect(page).toHaveURL("/sign-in?return_to=%2Fkeys");
    expect((await dakik.admin.listAuditEntries({ action: "SignInWithOidc" })).entries).toEqual([]);
  });
});
