import type { Usage } from "@dakik/client/automation/v1/usage";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commandName } from "../commands/types";
import { type Column, DataTable } from "../shared/DataTable";
import { formatNumber } from "../shared/format";
import { outputNames } from "./csv";

interface Props {
  label: string;
  rows: Usage[];
  /** The column that says whose each row is. Totals have none. */
  owner?: Column<Usage>;
}

export function UsageTable({ label, rows, owner }: Props): ReactNode {
  const { t } = useTranslation("usage");
  const hours = (value: number): string => formatNumber(value, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

  const columns: Column<Usage>[] = [
    ...(owner ? [owner] : []),
    { header: t("command"), cell: (usage) => commandName(usage.commandType) },
    { header: t("hours"), kind: "number", cell: (usage) => hours(usage.hours) },
    { header: t("unconfirmedHours"), kind: "number", cell: (usage) => hours(usage.unconfirmedHours) },
    { header: t("runs"), kind: "number", cell: (usage) => formatNumber(usage.runCount) },
    ...outputNames(rows).map(
      (name): Column<Usage> => ({
        header: name,
        kind: "number",
        cell: ({ outputs }) => (Object.hasOwn(outputs, name) ? formatNumber(outputs[name] ?? 0) : "–"),
      }),
    ),
  ];

  return (
    <DataTable
      label={label}
      rows={rows}
      rowKey={({ deviceId, group, commandType }) => `${commandType} ${deviceId} ${group}`}
      columns={columns}
    />
  );
}
