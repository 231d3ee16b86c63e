import { TableFaultCause, type TableReport } from "@dakik/client/api/v1/table";
import { Button, Select, SimpleGrid, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { clearable } from "../shared/clearable";
import { columnLabel, headerLabel, headerName, type ImportKind } from "./columns";
import { causeOf } from "./explainFault";
import type { ReadOptions } from "./importer";

const { MISSING_COLUMN, REPEATED_COLUMN, UNKNOWN_HEADER } = TableFaultCause;

interface Props {
  importKind: ImportKind;
  options: ReadOptions;
  report: TableReport;
  onChange: (change: ReadOptions) => void;
}

/** Says which of the file's columns go unread, and lets each be chosen. It unfolds when a column is not found. */
export function ColumnMapping({ importKind, options: { columns = {} }, report, onChange }: Props): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const [open, setOpen] = useState(false);

  const { headers } = report;
  const unread = headers.filter(({ column }) => !column);
  const unmatched = report.faults.filter((fault) =>
    [MISSING_COLUMN, REPEATED_COLUMN, UNKNOWN_HEADER].includes(causeOf(report, fault)),
  );

  if (!open && unmatched.length > 0) {
    setOpen(true);
  }

  function chosenFor(column: string): string | null {
    const found = headers.find((header) =>
      column in columns ? headerName(header, headers) === columns[column] : header.column === column,
    );

    return found?.letter ?? null;
  }

  function choose(column: string, letter: string | null): void {
    const header = headers.find((header) => header.letter === letter);
    const name = header ? headerName(header, headers) : "";
    const others = Object.entries(columns).filter(([, taken]) => !name || taken !== name);

    onChange({ columns: { ...Object.fromEntries(others), [column]: name } });
  }

  if (headers.length === 0) {
    return null;
  }

  return (
    <>
      <Text c="dimmed">
        {unread.length > 0
          ? t("mapping.unread", { headers: unread.map(headerLabel).join(", ") })
          : t("mapping.allRead")}
      </Text>

      {unmatched.length === 0 && (
        <Button variant="default" size="xs" mr="auto" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t("mapping.open")}
        </Button>
      )}

      {open && (
        <SimpleGrid role="group" aria-label={t("mapping.open")} cols={{ base: 1, xs: 2, md: 3 }}>
          {report.columns.map(({ name, required }) => (
            <Select
              key={name}
              label={columnLabel(importKind, name)}
              required={required}
              placeholder={t("mapping.none")}
              data={headers.map((header) => ({ value: header.letter, label: headerLabel(header) }))}
              {...clearable()}
              allowDeselect={false}
              value={chosenFor(name)}
              onChange={(letter) => choose(name, letter)}
              error={unmatched.some(({ column }) => column === name) && t("mapping.choose")}
            />
          ))}
        </SimpleGrid>
      )}
    </>
  );
}
