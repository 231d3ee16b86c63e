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
  await page.getByLabel("Secret").press("Escape");
  await expect(page.getByLabel("Secret")).toHaveValue(secret);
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

test("keys of one name are told apart, and revoking your own warns", async ({ open, dakik }) => {
  const other = await dakik.newKey(Role.ADMIN);
  const page = await open(Role.ADMIN, "/keys");
  const dialog = page.getByRole("dialog");

  await page
    .getByRole("row", { name: `admin #${other.id} ` })
    .getByRole("button", { name: "Revoke" })
    .click();
  await expect(dialog).toContainText(`Revoke admin #${other.id}?`);
  await expect(dialog.getByRole("alert")).toBeHidden();
  await page.keyboard.press("Escape");

  await page.getByRole("row", { name: "Your key" }).getByRole("button", { name: "Revoke" }).click();
  await expect(dialog).toContainText(`Revoke admin #${other.id + 1n}?`);
  await expect(dialog.getByRole("alert")).toContainText("You are signed in with this key");
  await checkLayout(page, "key-own");
  await page.getByRole("button", { name: "Revoke key" }).click();
  await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();
});

test("a key is limited to the devices with some labels, or refused", async ({ open, dakik }) => {
  const page = await open(Role.ADMIN, "/keys");
  const labels = page.getByLabel("Device labels");
  const create = page.getByRole("button", { name: "Create key" });

  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("orchard");
  await page.getByRole("checkbox", { name: "Worker" }).check();

  for (const [typed, refusal] of [
    ["north", /Write each label as key=value/],
    ["farm=north, farm=south", /farm is there twice/],
    ["farm=north, crop=peach", /only an operator, a viewer or a gateway can be limited/],
  ] as const) {
    await labels.fill(typed);
    await create.click();
    await expect(labels).toHaveAccessibleDescription(refusal);
  }

  await checkLayout(page, "key-labels");
  await page.getByRole("checkbox", { name: "Worker" }).uncheck();
  await page.getByRole("checkbox", { name: "Operator" }).check();
  await create.click();
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("row", { name: "orchard" })).toContainText("crop=peach, farm=north");

  const { apiKeys } = await dakik.admin.listApiKeys({});

  expect(apiKeys.find(({ name }) => name === "orchard")?.deviceLabels).toEqual({ farm: "north", crop: "peach" });
});
