import { dial, ErrorReason, Role, reasonOf } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";

test("a new key's secret is shown once, and works until the key is revoked", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/keys");
  const name = "<b>north</b> field";

  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Viewer").check();
  await page.getByRole("button", { name: "Create key" }).click();

  const secret = await page.getByLabel("Secret").inputValue();
  const viewer = dial({ url: dakik.url, apiKey: secret });

  await viewer.admin.getStatus({});
  await checkLayout(page, "key-secret");
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByLabel("Secret")).toBeHidden();

  const row = page.getByRole("row", { name });

  await row.getByRole("button", { name: "Revoke" }).click();
  await page.keyboard.press("Escape");
  await expect(row.getByRole("button", { name: "Revoke" })).toBeFocused();
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Revoke key" }).click();

  await expect(row).toContainText("Revoked");
  expect(await viewer.admin.getStatus({}).catch(reasonOf)).toBe(ErrorReason.KEY_INVALID);
  await checkLayout(page, "keys");
});

test("a refusal shows beside its field, in Turkish, and loses nothing", async ({ open }) => {
  const page = await open(Role.ADMIN, "/keys");
  const name = page.getByRole("textbox", { name: "Ad" });

  await page.getByRole("button", { name: "Türkçe" }).click();
  await page.getByRole("button", { name: "Yeni anahtar" }).click();
  await name.fill("ş".repeat(101));
  await page.getByLabel("Operatör").check();
  await page.getByRole("button", { name: "Anahtarı oluştur" }).click();

  await expect(name).toHaveAccessibleDescription(/En çok 100 karakter olabilir/);
  await expect(name).toBeFocused();
  await expect(name).toHaveValue("ş".repeat(101));
  await expect(page.getByLabel("Operatör")).toBeChecked();
  await checkLayout(page, "key-refused");
});

test("trying again after a lost answer makes no second key", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/keys");

  await page.route("**/CreateApiKey", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("once");
  await page.getByLabel("Gateway").check();
  await page.getByRole("button", { name: "Create key" }).click();
  await expect(page.getByRole("alert")).toContainText("Dakik did not answer");

  await page.getByRole("button", { name: "Create key" }).click();
  await expect(page.getByRole("alert")).toContainText("never arrived");

  const { apiKeys } = await dakik.admin.listApiKeys({});
  expect(apiKeys.filter((key) => key.name === "once")).toHaveLength(1);
});
