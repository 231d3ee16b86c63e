import { fold } from "../../shared/fold";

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
export function withImage(text: string, name: string, cursor: number): string {
  const at = cursor === 0 ? 0 : `${text}\n`.indexOf("\n", cursor);

  return [text.slice(0, at).trimEnd(), `![](${name})`, text.slice(at).replace(/^\n+/, "")].filter(Boolean).join("\n\n");
}
