import { join } from "node:path";
import { expect, type Page } from "@playwright/test";

const desktop = { width: 1280, height: 800 };
const phone = { width: 375, height: 740 };

// Each pair of language, theme and width occurs once. The last is how tests run.
const views = [
  { language: "tr", theme: "light", size: "phone" },
  { language: "tr", theme: "dark", size: "desktop" },
  { language: "en", theme: "dark", size: "phone" },
  { language: "en", theme: "light", size: "desktop" },
] as const;

/**
 * Shows the page as it stands in both languages, themes and widths, and fails if it scrolls sideways in any.
 * If SCREENSHOTS names a folder, it saves a picture of each there.
 */
export async function look(page: Page, name: string): Promise<void> {
  for (const { language, theme, size } of views) {
    await page.setViewportSize({ desktop, phone }[size]);
    await page.emulateMedia({ colorScheme: theme });

    if ((await page.locator("html").getAttribute("lang")) !== language) {
      // A real click could not reach the button under a dialog.
      await page.locator(`button[lang=${language}]`).dispatchEvent("click");
    }

    await expect(page.locator(`html[lang=${language}][data-mantine-color-scheme=${theme}]`)).toBeAttached();

    const overflow = (): Promise<number> => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    await expect.poll(overflow, `${name} fits a ${size} in ${language}`).toBeLessThanOrEqual(0);

    if (process.env.SCREENSHOTS) {
      const path = join(process.env.SCREENSHOTS, `${name}-${language}-${theme}-${size}.png`);
      const fullPage = (await page.getByRole("dialog").count()) === 0;

      // Or the fixed header would lie across the middle of the picture.
      await page.evaluate(() => scrollTo(0, 0));
      await page.screenshot({ path, fullPage, animations: "disabled" });
    }
  }
}
