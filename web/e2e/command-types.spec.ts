import { Role } from "@dakik/client";
import { checkLayout, expect, test } from "./fixtures";

test("an admin mends a broken source, and a viewer reads the type but cannot change it", async ({ open }) => {
  const page = await open(Role.ADMIN, "/command-types");
  const source = page.getByRole("textbox", { name: "Source" });

  await page.getByRole("button", { name: "Add a type" }).click();
  await page.getByRole("button", { name: "Start from an example" }).click();

  const example = await source.inputValue();

  await source.fill(example.replace("uint32 tank", "number tank"));
  await page.getByRole("button", { name: "Save type" }).click();
  await expect(source).toHaveAccessibleDescription(/does not define a usable command type.*number/);
  await checkLayout(page, "command-type-refused");

  await source.fill(example);
  await page.getByRole("button", { name: "Save type" }).click();
  await expect(page.getByRole("row", { name: "DOSE" }).getByRole("button", { name: "Edit" })).toBeVisible();

  await open(Role.VIEWER, "/command-types");
  await page.getByRole("row", { name: "DOSE" }).getByRole("button", { name: "Details" }).click();
  await expect(page.getByRole("table", { name: "Fields" })).toContainText("> 0, ≤ 50");
  await expect(page.getByRole("button", { name: /Add a type|Edit/ })).toHaveCount(0);
  await page
    .getByRole("row", { name: /^Details VALVE_OPEN/ })
    .getByRole("button", { name: "Details" })
    .click();
  await expect(page.getByRole("main")).toContainText(/for each valve.*Ended byVALVE_CLOSE.*first endsPUMP_START/);
  await checkLayout(page, "command-types");
});
