/** Hands a file to the browser's downloads. */
export function saveFile(name: string, parts: BlobPart[], type = "text/csv"): void {
  const link = document.createElement("a");

  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.download = name;
  link.click();

  // The download may not have opened the address yet.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
