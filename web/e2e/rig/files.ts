import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";

export async function chooseFile(page: Page, name: string, content: string | Buffer): Promise<void> {
  const chooser = page.waitForEvent("filechooser");

  await page.getByRole("button", { name: "Choose a file" }).press("Enter");
  await (await chooser).setFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
}

/** The file is made in the page, since sending a large one there takes long. */
export async function dropZeros(page: Page, name: string, size: number): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, size }) => {
      const dropped = new DataTransfer();

      dropped.items.add(new File([new ArrayBuffer(size)], name));

      return dropped;
    },
    { name, size },
  );

  await page.getByRole("button", { name: "Choose a file" }).dispatchEvent("drop", { dataTransfer });
}

/** Presses the control, and returns the text of the file that the browser saves. */
export async function savedBy(control: Locator): Promise<string> {
  const download = control.page().waitForEvent("download");

  await control.press("Enter");

  return readFile(await (await download).path(), "utf8");
}

export async function exported(page: Page, separator: "commas" | "semicolons"): Promise<string> {
  await page.getByRole("button", { name: "Export" }).press("Enter");

  return savedBy(page.getByRole("menuitem", { name: separator }));
}

/** What Excel in Turkish saves as plain CSV. */
export function inWindows1254(text: string): Buffer {
  const letters = new TextDecoder("windows-1254").decode(Uint8Array.from(Array(256).keys()));

  return Buffer.from([...text].map((letter) => letters.indexOf(letter)));
}
