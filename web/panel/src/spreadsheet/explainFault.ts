import { ErrorReason } from "@dakik/client";
import { type RowRange, type TableFault, TableFaultCause, type TableReport } from "@dakik/client/api/v1/table";
import { t } from "i18next";
import { explainReason } from "../shared/errors";
import { formatNumber } from "../shared/format";
import { columnLabel, columnsOf, type ImportKind } from "./columns";
import { en } from "./faults.en";

/** A value that is refused in a column which the file lacks is, to its reader, a missing column. */
export function causeOf({ headers }: TableReport, { cause, column }: TableFault): TableFaultCause {
  const lacking =
    cause === TableFaultCause.INVALID_VALUE && column && !headers.some((header) => header.column === column);

  return lacking ? TableFaultCause.MISSING_COLUMN : cause;
}

/** What is wrong and what to do about it, in the user's language. */
export function explainFault(
  importKind: ImportKind,
  report: TableReport,
  fault: TableFault,
): { cause: string; remedy: string } {
  const name = TableFaultCause[causeOf(report, fault)];

  // A server that is newer than this page may have causes that it lacks.
  if (!Object.hasOwn(en.cause, name)) {
    return { cause: fault.message, remedy: fault.remedy };
  }

  const died = fault.cause === TableFaultCause.CONFLICTING_STATUS && fault.column === "email";
  const key = died ? "faults:died" : (`faults:cause.${name as keyof typeof en.cause}` as const);
  const { reason = "", kind = "", problem = "", limit, min, max } = fault.arguments;

  const replace = {
    ...fault.arguments,
    column: columnLabel(importKind, fault.column),
    hint: columnsOf(importKind)[fault.column]?.hint ?? "",
    reason: explainReason(ErrorReason[reason.replace("ERROR_REASON_", "") as keyof typeof ErrorReason]),
    kind: Object.hasOwn(en.kind, kind) ? t(`faults:kind.${kind as keyof typeof en.kind}`) : kind,
    limit: formatNumber(Number(limit)),
    min: formatNumber(Number(min)),
    max: formatNumber(Number(max)),
  };

  const what = Object.hasOwn(en.problem, problem)
    ? (`faults:problem.${problem as keyof typeof en.problem}` as const)
    : (`${key}.what` as const);

  return { cause: t(what, { replace }), remedy: t(`${key}.remedy`, { replace }) };
}

/** As in "2, 5–9". A spreadsheet's row numbers have no separators. */
export function rowsText(rows: RowRange[]): string {
  return rows.map(({ first, last }) => (first === last ? first : `${first}–${last}`)).join(", ");
}
