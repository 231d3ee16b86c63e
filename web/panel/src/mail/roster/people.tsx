import type { RosterEntry } from "@dakik/client/notification/v1/roster";
import { Text } from "@mantine/core";
import { t } from "i18next";
import type { DataTableProps } from "../../shared/DataTable";
import { locale } from "../../shared/format";

const leapYear = 2000;

/** A table of the roster's people. They have no ids, so each comes with its place in the list. */
export function peopleTable(label: string): DataTableProps<[number, RosterEntry]> {
  return {
    label,
    rowKey: ([place]) => place,
    columns: [
      { header: t("mail:people.person"), cell: ([, { name }]) => <Text fw={600}>{name}</Text> },
      { header: t("mail:address"), cell: ([, { email }]) => email },
      { header: t("mail:people.role"), cell: ([, { title, unit }]) => [title, unit].filter(Boolean).join(", ") },
      {
        header: t("mail:roster.day"),
        cell: ([, { month, day }]) =>
          new Date(leapYear, month - 1, day).toLocaleDateString(locale(), { day: "numeric", month: "long" }),
      },
    ],
  };
}
