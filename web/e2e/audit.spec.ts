import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";

test("filters live in the URL, and an entry shows before and after", async ({ open, dakik }) => {
  const { id } = await dakik.newKey(Role.GATEWAY);
  await dakik.admin.revokeApiKey({ id });

  const page = await open(Role.ADMIN, "/audit");
  const entries = page.getByRole("row").filter({ has: page.getByRole("link") });

  await page.getByRole("searchbox", { name: "Resource" }).fill(`keys/${id}`);
  await expect(page).toHaveURL(`/audit?resource=keys%2F${id}`);
  await page.reload();
  await expect(entries).toHaveText([/RevokeApiKey/, /CreateApiKey/]);

  await entries.first().getByRole("button", { name: "Details" }).click();
  await expect(page.getByRole("insertion")).toHaveText(/^\+ +"revoked_?[aA]t": "[^"]+",?\s*$/);
  await checkLayout(page, "audit");

  await page.getByRole("searchbox", { name: "Who" }).fill("1e3");
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
  await expect(page).toHaveURL(/actor=1e3/);

  await page.getByRole("button", { name: "Clear filters" }).click();
  await expect(page).toHaveURL("/audit");
  await expect(page.getByRole("searchbox", { name: "Who" })).toBeEmpty();

  await page.locator("button[lang=tr]").click();
  await page.getByRole("search").getByRole("combobox").fill("is akisi uyg");
  await expect(page.getByRole("option")).toHaveText(["İş akışı uygulandı"]);
});

test("a long trail is paged, and a new filter starts from the first page", async ({ open, dakik }) => {
  await Promise.all(Array.from({ length: 55 }, () => dakik.newKey(Role.WORKER)));

  const page = await open(Role.ADMIN, "/audit?action=CreateApiKey");
  const entries = page.getByRole("row", { name: "CreateApiKey" });

  await expect(entries).toHaveCount(50);
  await page.getByRole("button", { name: "Next" }).click();
  await expect(entries.last()).toContainText("keys/1");
  await expect(page.getByRole("button", { name: "Next" })).toBeDisabled();

  await page.getByRole("searchbox", { name: "Resource" }).fill("keys/40");
  await expect(entries).toHaveText([/keys\/40/]);
});
