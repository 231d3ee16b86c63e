import type { Role } from "@dakik/client";
import { test as base, expect, type Page } from "@playwright/test";
import { type Dakik, withDakik } from "./server";
import { watch } from "./watch";

export { look } from "./look";
export { type Dakik, expect };

interface Fixtures {
  /** More flags for `dakik serve`. Override it with `test.extend` to start a peer first. */
  flags: string[];
  dakik: Dakik;
  /** Signs the browser in with a new key of the role, and opens the path. */
  open: (role: Role, path: string) => Promise<Page>;
}

export const test = base.extend<Fixtures>({
  flags: [[], { option: true }],

  dakik: ({ flags }, use) => withDakik(flags, use),

  baseURL: ({ dakik }, use) => use(dakik.url),

  context: async ({ context }, use) => {
    const faults = await watch(context);

    await use(context);
    expect(faults).toEqual([]);
  },

  open: ({ dakik, page }, use) =>
    use(async (role, path) => {
      const { secret } = await dakik.newKey(role);
      const data = { apiKey: secret };

      // An earlier role's page would notice the change and reload, cutting off the navigation below.
      await page.goto("about:blank");
      await expect(await page.request.post("/dakik.admin.v1.SignInService/SignInWithKey", { data })).toBeOK();
      await page.goto(path);

      return page;
    }),
});
