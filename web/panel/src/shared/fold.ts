/** A text without its case, accents and underscores, so that "İstanbul" finds `Istanbul` and "new york" `New_York`. */
export function fold(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ı", "i").replaceAll("_", " ").trim();
}
