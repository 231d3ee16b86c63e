import type { ImportedJob, ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Counts } from "../shared/Counts";
import { DataTable } from "../shared/DataTable";
import { formatNumber } from "../shared/format";
import { columnLabel } from "../spreadsheet/columns";

export type SummaryKind = "jobs" | "devices";

interface Props {
  importKind: SummaryKind;
  summary: ImportSummary;
}

export function ImportCounts({ importKind, summary }: Props): ReactNode {
  const { t } = useTranslation(importKind);

  return (
    <Counts
      counts={[
        [t("import.created"), summary.createdCount],
        [t("import.changed"), summary.changedCount],
        [t("import.unchanged"), summary.unchangedCount],
      ]}
    />
  );
}

/** The changes come first, since they are what a mistake in the file would overwrite. */
export function ImportPreview({ importKind, summary }: Props): ReactNode {
  const { t } = useTranslation(importKind);

  const columns = Object.entries(summary.changedColumns)
    .map(([column, count]) => `${columnLabel(importKind, column)} (${formatNumber(count)})`)
    .sort();

  return (
    <>
      <ImportCounts importKind={importKind} summary={summary} />
      {columns.length > 0 && <Text>{t("import.columns", { columns: columns.join(", ") })}</Text>}

      <Rows importKind={importKind} summary={summary} kind="changed" />
      <Rows importKind={importKind} summary={summary} kind="created" />
    </>
  );
}

function Rows({ importKind, summary, kind }: Props & { kind: "created" | "changed" }): ReactNode {
  const { t } = useTranslation(["jobs", "devices"]);
  const title = t(`${importKind}:import.${kind}`);
  const rows = summary[kind];
  const total = summary[`${kind}Count`];

  function values({ changes }: ImportedJob): ReactNode {
    const items = changes.map(({ column, before, after }) => (
      <Text key={column} size="xs">
        <Text span inherit c="dimmed">
          {columnLabel(importKind, column)}:
        </Text>{" "}
        {kind === "changed" && (
          <>
            <del>{before || t("notSet")}</del> →{" "}
          </>
        )}
        {after || t("notSet")}
      </Text>
    ));

    return <Group gap="0 1rem">{items}</Group>;
  }

  return (
    total > 0 && (
      <>
        <Title order={3}>{title}</Title>
        {total > rows.length && <Text c="dimmed">{t("import.first", { shown: rows.length, total })}</Text>}

        <DataTable
          label={title}
          rows={rows}
          rowKey={({ row }) => row}
          columns={[
            {
              header: t(importKind === "jobs" ? "job" : "name"),
              cell: ({ name }) => (
                <Text fw={600} miw="10rem">
                  {name}
                </Text>
              ),
            },
            { header: t("device"), cell: ({ deviceId }) => <Text style={{ whiteSpace: "nowrap" }}>{deviceId}</Text> },
            { header: t("settings"), cell: values },
            { header: t("import.row"), kind: "number", cell: ({ row }) => row },
          ]}
        />
      </>
    )
  );
}
