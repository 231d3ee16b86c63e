import type { ImportedJob, ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commandName } from "../commands/types";
import { FitWarning } from "../forecast/FitWarning";
import { Expression } from "../schedule/Expression";
import { Counts } from "../shared/Counts";
import { DataTable } from "../shared/DataTable";
import { formatNumber } from "../shared/format";
import { JobLink } from "../shared/resourceLinks";
import { columnLabel } from "../spreadsheet/columns";

export type SummaryKind = "jobs" | "devices";

interface Props {
  importKind: SummaryKind;
  summary: ImportSummary;
  /** Whether the jobs that the file leaves out are to be deleted. */
  prune?: boolean;
}

export function ImportCounts({ importKind, summary, prune }: Props): ReactNode {
  const { t } = useTranslation([importKind, "jobs"]);
  const leftOut: [string, number] = [t(prune ? "jobs:import.deleted" : "jobs:import.leftOut"), summary.leftOutCount];

  return (
    <Counts
      counts={[
        [t("import.created"), summary.createdCount],
        [t("import.changed"), summary.changedCount],
        [t("import.unchanged"), summary.unchangedCount],
        ...(summary.leftOutCount > 0 ? [leftOut] : []),
      ]}
    />
  );
}

/** The changes come first, since they are what a mistake in the file would overwrite. */
export function ImportPreview({ importKind, summary, prune }: Props): ReactNode {
  const { t } = useTranslation(importKind);

  const columns = Object.entries(summary.changedColumns)
    .map(([column, count]) => `${columnLabel(importKind, column)} (${formatNumber(count)})`)
    .sort();

  return (
    <>
      <ImportCounts importKind={importKind} summary={summary} prune={prune} />
      {summary.forecast && <FitWarning summary={summary.forecast} />}
      <NewDevices summary={summary} />
      {columns.length > 0 && <Text>{t("import.columns", { columns: columns.join(", ") })}</Text>}

      <LeftOut summary={summary} prune={prune} />
      <Rows importKind={importKind} summary={summary} kind="changed" />
      <Rows importKind={importKind} summary={summary} kind="created" />
    </>
  );
}

/** A mistyped id would register a device that never answers. */
function NewDevices({ summary: { newDeviceCount: count, newDeviceIds } }: Pick<Props, "summary">): ReactNode {
  const { t } = useTranslation("jobs");
  const ids = [...newDeviceIds, ...(count > newDeviceIds.length ? ["…"] : [])].join(", ");

  return count > 0 && <Text>{t("import.newDevices", { count, ids })}</Text>;
}

function LeftOut({ summary: { leftOut, leftOutCount: total }, prune }: Omit<Props, "importKind">): ReactNode {
  const { t } = useTranslation("jobs");
  const stored = ({ changes }: ImportedJob, column: string): string =>
    changes.find((change) => change.column === column)?.before ?? "";
  const title = t(prune ? "import.deleted" : "import.leftOut");

  return (
    total > 0 && (
      <>
        <Title order={3}>{title}</Title>
        <Text c="dimmed">
          {t(prune ? "import.deletedHint" : "import.leftOutHint")}{" "}
          {total > leftOut.length && t("import.first", { shown: leftOut.length, total })}
        </Text>

        <DataTable
          label={title}
          rows={leftOut}
          rowKey={({ jobId }) => jobId}
          columns={[
            { header: t("job"), cell: ({ jobId, name }) => <JobLink job={{ id: jobId, name }} /> },
            { header: t("device"), cell: ({ deviceId }) => deviceId },
            { header: t("schedule"), cell: (job) => <Expression text={stored(job, "schedule_expr")} /> },
            { header: t("command"), cell: (job) => commandName(stored(job, "command_type")) },
          ]}
        />
      </>
    )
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
