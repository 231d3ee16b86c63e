import type { TableHeader } from "@dakik/client/api/v1/table";
import i18next from "i18next";
import { en } from "./columns.en";
import { tr } from "./columns.tr";

export type ImportKind = keyof typeof en;

export interface ColumnTexts {
  /** A header that the server knows the column by. */
  header: string;
  hint: string;
  /** Its cell in the sample file, which has only the columns that have one. */
  example?: string;
}

/** An import's columns, by the names that the server gives them. */
export function columnsOf(importKind: ImportKind): Record<string, ColumnTexts> {
  return (i18next.language === "tr" ? tr : en)[importKind];
}

export function columnLabel(importKind: ImportKind, column: string): string {
  return columnsOf(importKind)[column]?.header ?? column;
}

export function headerLabel({ letter, text }: TableHeader): string {
  return text ? `${text} (${letter})` : letter;
}

/** How a request names a column. Unlike its letter, a header still does when another column is put before it. */
export function headerName({ letter, text }: TableHeader, headers: TableHeader[]): string {
  return text && text.length < 200 && headers.filter((other) => other.text === text).length === 1 ? text : letter;
}

/** A CSV file that Excel opens in the panel's language. Its byte order mark keeps the Turkish letters. */
export function sampleOf(importKind: ImportKind): string {
  const columns = Object.values(columnsOf(importKind)).filter(({ example }) => example);
  const rows = [columns.map(({ header }) => header), columns.map(({ example = "" }) => example)];
  const separator = i18next.language === "tr" ? ";" : ",";

  return `\uFEFF${rows.map((cells) => `${cells.map(quote).join(separator)}\r\n`).join("")}`;
}

function quote(cell: string): string {
  return /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
