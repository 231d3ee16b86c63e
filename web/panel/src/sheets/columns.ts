import type { TableHeader } from "@dakik/client/api/v1/table";
import i18next from "i18next";
import { en } from "./columns.en";
import { tr } from "./columns.tr";

export type Form = keyof typeof en;

export interface ColumnWords {
  /** A header that the server knows the column by. */
  header: string;
  hint: string;
  /** Its cell in the sample file, which has only the columns that have one. */
  example?: string;
}

/** An import's columns, by the names that the server gives them. */
export function columnsOf(form: Form): Record<string, ColumnWords> {
  return (i18next.language === "tr" ? tr : en)[form];
}

export function columnLabel(form: Form, column: string): string {
  return columnsOf(form)[column]?.header ?? column;
}

export function headerLabel({ letter, text }: TableHeader): string {
  return text ? `${text} (${letter})` : letter;
}

/** A CSV file that Excel opens in the panel's language. Its byte order mark keeps the Turkish letters. */
export function sampleOf(form: Form): string {
  const columns = Object.values(columnsOf(form)).filter(({ example }) => example);
  const rows = [columns.map(({ header }) => header), columns.map(({ example = "" }) => example)];
  const separator = i18next.language === "tr" ? ";" : ",";

  return `\uFEFF${rows.map((cells) => `${cells.map(quote).join(separator)}\r\n`).join("")}`;
}

function quote(cell: string): string {
  return /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
