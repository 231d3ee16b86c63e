import { locale } from "../../shared/format";

/** Whether a text is a month, as in `2026-12`. */
export function isMonth(text: string): boolean {
  return /^[1-9]\d{3}-(0[1-9]|1[0-2])$/.test(text);
}

export function addMonths(month: string, months: number): string {
  const date = new Date(`${month}-01`);

  date.setUTCMonth(date.getUTCMonth() + months);

  return date.toJSON().slice(0, 7);
}

export function formatMonth(month: string): string {
  return new Date(`${month}-01`).toLocaleDateString(locale(), { month: "long", year: "numeric", timeZone: "UTC" });
}
