import { DateOrder, TableFaultCause, type TableReport } from "@dakik/client/api/v1/table";
import { Select, SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { clearable } from "../shared/clearable";
import type { ReadOptions } from "./importer";

const encodings = ["utf-8", "windows-1254", "windows-1252"] as const;
const dateOrders = ["DAY_FIRST", "MONTH_FIRST"] as const;

interface Props {
  options: ReadOptions;
  report: TableReport | undefined;
  onChange: (change: ReadOptions) => void;
}

/** The encoding of a text file; and the sheet and the order of dates, where the file leaves them open. */
export function ReadOptionsFields({ options, report, onChange }: Props): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const { sheets = [], faults = [] } = report ?? {};
  const has = (...causes: TableFaultCause[]): boolean => faults.some(({ cause }) => causes.includes(cause));
  const sheetOpen = has(TableFaultCause.SEVERAL_SHEETS, TableFaultCause.UNKNOWN_SHEET);

  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      {sheets.length === 0 && (
        <Select
          label={t("encoding.label")}
          description={t("encoding.hint")}
          data={encodings.map((value) => ({ value, label: t(`encoding.${value}`) }))}
          allowDeselect={false}
          value={options.encoding ?? "utf-8"}
          onChange={(encoding) => onChange({ encoding: encoding ?? undefined })}
          error={has(TableFaultCause.WRONG_ENCODING) && t("encoding.wrong")}
        />
      )}

      {(sheets.length > 1 || options.sheet) && (
        <Select
          label={t("sheet.label")}
          description={t("sheet.hint")}
          data={[...new Set([sheets, options.sheet ?? []].flat())]}
          {...(options.sheet && clearable())}
          allowDeselect={false}
          value={options.sheet ?? (sheetOpen ? null : report?.sheet || null)}
          onChange={(sheet) => onChange({ sheet: sheet ?? undefined, columns: {} })}
          error={sheetOpen && t("sheet.choose")}
        />
      )}

      {(has(TableFaultCause.AMBIGUOUS_DATE) || options.dateOrder !== undefined) && (
        <Select
          label={t("dateOrder.label")}
          description={t("dateOrder.hint")}
          data={dateOrders.map((name) => ({ value: String(DateOrder[name]), label: t(`dateOrder.${name}`) }))}
          allowDeselect={false}
          value={options.dateOrder === undefined ? null : String(options.dateOrder)}
          onChange={(order) => onChange({ dateOrder: Number(order) })}
          error={has(TableFaultCause.AMBIGUOUS_DATE) && t("dateOrder.choose")}
        />
      )}
    </SimpleGrid>
  );
}
