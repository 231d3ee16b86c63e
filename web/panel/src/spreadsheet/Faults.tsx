import { type FaultyCell, type TableFault, TableFaultCause, type TableReport } from "@dakik/client/api/v1/table";
import { Alert, Button, Code, Group, Paper, Stack, Text } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { columnLabel, headerLabel, headerName, type ImportKind } from "./columns";
import { causeOf, explainFault, rowsText } from "./explainFault";
import type { ReadOptions } from "./importer";

const cellsShown = 5;

interface Props {
  importKind: ImportKind;
  report: TableReport;
}

interface FaultProps extends Props {
  /** Reads that header as a column, or with none ignores it. */
  onSettle?: (header: string, column?: string) => void;
}

/** Everything that keeps a file from being imported. */
export function Faults({
  importKind,
  report,
  options,
  onChange,
}: Props & { options: ReadOptions; onChange: (change: ReadOptions) => void }): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const wrongBytes = report.faults.some(({ cause }) => cause === TableFaultCause.WRONG_ENCODING);
  const other = (options.encoding ?? "utf-8") === "utf-8" ? "windows-1254" : "utf-8";

  return (
    <Stack gap="xs">
      <Alert color="red" icon={<CircleAlert size={18} />} title={t("faults.title")}>
        {wrongBytes && report.sheets.length === 0 ? (
          <Button variant="default" size="xs" onClick={() => onChange({ encoding: other })}>
            {t(`encoding.try.${other}`)}
          </Button>
        ) : (
          report.badRowCount > 0 && t("faults.rows", { count: report.badRowCount })
        )}
      </Alert>

      <FaultList
        label={t("faults.title")}
        importKind={importKind}
        report={report}
        faults={report.faults}
        onSettle={(header, column) =>
          onChange(
            column
              ? { columns: { ...options.columns, [column]: header } }
              : { ignoredColumns: [...(options.ignoredColumns ?? []), header] },
          )
        }
      />
    </Stack>
  );
}

export function Warnings({ importKind, report }: Props): ReactNode {
  const { t } = useTranslation("spreadsheet");

  return (
    report.warnings.length > 0 && (
      <>
        <Alert role="status" color="yellow" icon={<TriangleAlert size={18} />} py="xs">
          {t("faults.warnings")}
        </Alert>
        <FaultList label={t("faults.warnings")} importKind={importKind} report={report} faults={report.warnings} />
      </>
    )
  );
}

function FaultList({ label, faults, ...file }: FaultProps & { label: string; faults: TableFault[] }): ReactNode {
  return (
    <Stack component="ul" aria-label={label} gap="xs" m={0} p={0} style={{ listStyle: "none" }}>
      {faults.map((fault) => (
        <Fault key={JSON.stringify([fault.cause, fault.column, fault.arguments])} fault={fault} {...file} />
      ))}
    </Stack>
  );
}

function Fault({ importKind, report, fault, onSettle }: FaultProps & { fault: TableFault }): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const { cause, remedy } = explainFault(importKind, report, fault);
  const unread =
    fault.cause === TableFaultCause.UNREAD_COLUMN &&
    report.headers.find(({ letter }) => letter === fault.arguments.letter);
  const header = unread || report.headers.find(({ column }) => column && column === fault.column);

  // For these, the server's English adds nothing to the translation.
  const plain = [TableFaultCause.MISSING_COLUMN, TableFaultCause.NO_USABLE_ADDRESS].includes(causeOf(report, fault));
  const cells = plain ? fault.cells.map((cell) => ({ ...cell, detail: "" })) : fault.cells;

  return (
    <Paper component="li" withBorder p="sm" style={{ overflowWrap: "anywhere" }}>
      {header && (
        <Text size="xs" c="dimmed">
          {t("faults.column", { column: headerLabel(header) })}
        </Text>
      )}

      <Text fw={600}>{cause}</Text>
      <Text>{remedy}</Text>
      <Cells cells={cells.slice(0, cellsShown)} />

      {fault.rowCount > Math.min(cellsShown, cells.length) && (
        <details>
          <Text component="summary" mt={4}>
            {t("faults.all", { count: fault.rowCount })}
          </Text>
          <Cells cells={cells.slice(cellsShown)} />
          {fault.rowCount > cells.length && <Text mt={4}>{rowsText(fault.rows)}</Text>}
        </details>
      )}

      {unread && onSettle && (
        <Group gap="xs" mt="xs">
          {!fault.arguments.taken && (
            <Button size="xs" onClick={() => onSettle(headerName(unread, report.headers), fault.column)}>
              {t("faults.read", { column: columnLabel(importKind, fault.column) })}
            </Button>
          )}
          <Button size="xs" variant="default" onClick={() => onSettle(headerName(unread, report.headers))}>
            {t("faults.leaveUnread")}
          </Button>
        </Group>
      )}
    </Paper>
  );
}

function Cells({ cells }: { cells: FaultyCell[] }): ReactNode {
  const { t } = useTranslation("spreadsheet");

  return cells.map(({ row, value, detail, otherRow }) => (
    <Text key={row} mt={4}>
      <b>{t("faults.row", { row })}</b> {value && <Code>{value}</Code>}{" "}
      {otherRow > 0 && t("faults.otherRow", { row: otherRow })}{" "}
      <Text span c="dimmed" lang="en">
        {detail}
      </Text>
    </Text>
  ));
}
