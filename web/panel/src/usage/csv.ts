import { Separator } from "@dakik/client/api/v1/table";
import type { Usage } from "@dakik/client/automation/v1/usage";

/** The names of the outputs that any of the rows has. */
export function outputNames(usages: Usage[]): string[] {
  return [...new Set(usages.flatMap(({ outputs }) => Object.keys(outputs)))].sort();
}

/** The rows as Excel saves CSV. Where semicolons separate cells, it expects a decimal comma. */
export function usageCsv(usages: Usage[], groupBy: string | undefined, separator: Separator): string {
  const [between, point] = separator === Separator.SEMICOLON ? [";", ","] : [",", "."];
  const names = outputNames(usages);
  const digits = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 6 });
  const number = (value: number | bigint): string => digits.format(value).replace(".", point);

  const header = [groupBy ?? "device_id", "command_type", "hours", "unconfirmed_hours", "runs", ...names].map(text);

  const rows = usages.map((usage) => [
    text(groupBy ? usage.group : usage.deviceId),
    text(usage.commandType),
    ...[usage.hours, usage.unconfirmedHours, usage.runCount].map(number),
    ...names.map((name) => (Object.hasOwn(usage.outputs, name) ? number(usage.outputs[name] ?? 0) : "")),
  ]);

  return `\uFEFF${[header, ...rows].map((cells) => `${cells.join(between)}\r\n`).join("")}`;
}

// An apostrophe keeps a spreadsheet from running text as a formula, or making a number of an id such as 007.
function text(value: string): string {
  const kept = /^\P{L}/u.test(value) && !/^[1-9]\d{0,10}$/.test(value) ? `'${value}` : value;

  return /[",;\t\r\n]/.test(kept) ? `"${kept.replaceAll('"', '""')}"` : kept;
}
