import type { TableReport } from "@dakik/client/api/v1/table";
import type { RowChoices } from "./choices";

const storageKey = "dakik-roster-statuses";

/** Well under the 200 that a request may name, so that new answers still fit. */
const keptUpTo = 100;

function statusHeader(report: TableReport | undefined): string | undefined {
  return report?.headers.find(({ column }) => column === "status")?.text;
}

/** Keeps an import's decisions about statuses in this browser, for the next upload. */
export function rememberStatuses(report: TableReport | undefined, choices: RowChoices): void {
  const header = statusHeader(report);
  const { activeStatuses = [], inactiveStatuses = [] } = choices;

  if (header !== undefined) {
    localStorage.setItem(
      storageKey,
      JSON.stringify({ header, active: activeStatuses.slice(-keptUpTo), inactive: inactiveStatuses.slice(-keptUpTo) }),
    );
  }
}

/** The last import's decisions, if its status column had this file's header. Under another, "yes" may mean the opposite. */
export function recallStatuses(report: TableReport): RowChoices | undefined {
  try {
    const { header, active, inactive }: Record<string, unknown> = JSON.parse(localStorage.getItem(storageKey) ?? "{}");
    const usable = header === statusHeader(report) && isTexts(active) && isTexts(inactive);

    return usable && active.length + inactive.length > 0
      ? { activeStatuses: active, inactiveStatuses: inactive }
      : undefined;
  } catch {
    return undefined;
  }
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
