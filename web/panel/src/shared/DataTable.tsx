import { ActionIcon, Paper, Table, VisuallyHidden } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type Key, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import classes from "./DataTable.module.css";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** A number is set to the right. So are actions, and their header is for screen readers only. */
  kind?: "number" | "actions";
}

export interface DataTableProps<Row> {
  /** The table's name, for screen readers and tests. */
  label: string;
  /** On a phone each row is a card, headed by the first column. */
  columns: Column<Row>[];
  rowKey: (row: Row) => Key;
  /** What a row unfolds to show. */
  details?: (row: Row) => ReactNode;
}

export function DataTable<Row>({ rows, ...table }: DataTableProps<Row> & { rows: Row[] }): ReactNode {
  const { t } = useTranslation();

  return (
    <Paper withBorder className={classes.frame}>
      <Table aria-label={table.label} className={classes.table} horizontalSpacing="md">
        <Table.Thead>
          <Table.Tr>
            {table.details && (
              <Table.Th data-kind="unfold">
                <VisuallyHidden>{t("details")}</VisuallyHidden>
              </Table.Th>
            )}

            {table.columns.map(({ header, kind }) => (
              <Table.Th key={header} data-kind={kind}>
                {kind === "actions" ? <VisuallyHidden>{header}</VisuallyHidden> : header}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>

        <Table.Tbody>
          {rows.map((row) => (
            <DataRow key={table.rowKey(row)} row={row} {...table} />
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}

function DataRow<Row>({ row, columns, details }: DataTableProps<Row> & { row: Row }): ReactNode {
  const { t } = useTranslation();
  const [expanded, setExpanded] = useState(false);

  return (
    <>
      <Table.Tr>
        {details && (
          <Table.Td data-kind="unfold">
            <ActionIcon aria-label={t("details")} aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
              {expanded ? <ChevronDown size={16} /> : <ChevronRight size={16} />}
            </ActionIcon>
          </Table.Td>
        )}

        {columns.map(({ header, cell, kind }, index) => (
          <Table.Td key={header} data-kind={kind} data-label={index > 0 && kind !== "actions" ? header : undefined}>
            <div>{cell(row)}</div>
          </Table.Td>
        ))}
      </Table.Tr>

      {details && expanded && (
        <Table.Tr className={classes.details}>
          <Table.Td colSpan={columns.length + 1}>{details(row)}</Table.Td>
        </Table.Tr>
      )}
    </>
  );
}
