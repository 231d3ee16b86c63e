import type { ImportedJob, ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Counts } from "../shared/Counts";
import { DataTable } from "../shared/DataTable";
import { formatNumber } from "../shared/format";
import { columnLabel } from "../spreadsheet/columns";

export function ImportCounts({ summary }: { summary: ImportSummary }): ReactNode {
  const { t } = useTranslation("jobs");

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
export function ImportPreview({ summary }: { summary: ImportSummary }): ReactNode {
  const { t } = useTranslation("jobs");

  const columns = Object.entries(summary.changedColumns)
    .map(([column, count]) => `${columnLabel("jobs", column)} (${formatNumber(count)})`)
    .sort();

  return (
    <>
      <ImportCounts summary={summary} />
      {columns.length > 0 && <Text>{t("import.columns", { columns: columns.join(", ") })}</Text>}

      <Rows kind="changed" rows={summary.changed} total={summary.changedCount} />
      <Rows kind="created" rows={summary.created} total={summary.createdCount} />
    </>
  );
}

function Rows({ kind, rows, total }: { kind: "created" | "changed"; rows: ImportedJob[]; total: number }): ReactNode {
  const { t } = useTranslation("jobs");

  function values({ changes }: ImportedJob): ReactNode {
    const items = changes.map(({ column, before, after }) => (
      <Text key={column} size="xs">
        <Text span inherit c="dimmed">
          {columnLabel("jobs", column)}:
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
        <Title order={3}>{t(`import.${kind}`)}</Title>
        {total > rows.length && <Text c="dimmed">{t("import.first", { shown: rows.length, total })}</Text>}

        <DataTable
          label={t(`import.${kind}`)}
          rows={rows}
          rowKey={({ row }) => row}
          columns={[
            {
              header: t("job"),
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
