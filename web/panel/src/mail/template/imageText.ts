import { Language } from "@dakik/client/notification/v1/settings";
import { fold } from "../../shared/fold";

/** A file's shape does not tell these apart, so the user says which it is. */
export const imageKinds = ["logo", "card"] as const;

export type ImageKind = (typeof imageKinds)[number];

const logoWidth = 160;

/** An image's Markdown. Its description is in the mails' language, whatever the panel's, and a logo is never enlarged. */
export function imageLine(
  { name, width }: { name: string; width: number },
  kind: ImageKind,
  language: Language,
): string {
  if (kind === "card") {
    return `![${language === Language.TURKISH ? "Kutlama kartı" : "Greeting card"}](${name})`;
  }

  return `![Logo](${name} "width=${Math.min(width, logoWidth)}")`;
}

/** A name for an uploaded file that no image has yet, since the server would replace that one in the saved greeting. */
export function imageName(fileName: string, taken: string[]): string {
  const words = fold(fileName.replace(/\.[^.]*$/, "")).match(/[a-z0-9]+/g) ?? ["image"];
  const stem = words.join("-").slice(0, 40);
  let name = stem;

  for (let number = 2; taken.includes(name); number++) {
    name = `${stem}-${number}`;
  }

  return name;
}

/** Puts an image in a paragraph of its own: first, or after the line with the cursor, so as to split no placeholder. */
export function withImage(text: string, line: string, cursor: number): string {
  const at = cursor === 0 ? 0 : `${text}\n`.indexOf("\n", cursor);

  return [text.slice(0, at).trimEnd(), line, text.slice(at).replace(/^\n+/, "")].filter(Boolean).join("\n\n");
}
