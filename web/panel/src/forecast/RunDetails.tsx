import { Group, SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { type Column, DataTable } from "../shared/DataTable";
import { DescriptionItem } from "../shared/DescriptionList";
import { Dialog } from "../shared/Dialog";
import { DeviceLink, HoldLink, JobLink } from "../shared/resourceLinks";
import { StatusBadge, type Tone } from "../shared/StatusBadge";
import { explain, formatMoment, nameOf, type Outcome, warningsOf } from "./describe";
import type { Bar } from "./layout";
import { Pages } from "./Pages";

const tones: Record<Outcome, Tone> = {
  onTime: "good",
  delayed: "waiting",
  cutShort: "warning",
  held: "quiet",
  lost: "bad",
};
const pageSize = 100;

function useColumns(groupBy: string): Column<Bar>[] {
  const { t } = useTranslation("forecast");

  return [
    {
      header: t("device"),
      cell: ({ run }) => (
        <>
          <DeviceLink id={run.deviceId} /> {run.group && `(${groupBy}=${run.group})`}
        </>
      ),
    },
    {
      header: t("job"),
      cell: ({ run }) => (
        <>
          <JobLink job={{ id: run.jobId, name: run.jobName }} />
          <br />
          <CommandText of={run} brief />
        </>
      ),
    },
    { header: t("due"), cell: ({ run }) => formatMoment(run.scheduledAt) },
    { header: t("starts"), cell: ({ run }) => formatMoment(run.startsAt) },
    {
      header: t("ends"),
      cell: ({ run }) => (run.startsAt && !run.endsAt ? t("pastEnd") : formatMoment(run.startsAt && run.endsAt)),
    },
    {
      header: t("show"),
      cell: ({ run, outcome }) => (
        <>
          <Group gap={4}>
            <StatusBadge tone={tones[outcome]}>{t(`outcome.${outcome}`)}</StatusBadge>
            {warningsOf(run).map((name) => (
              <StatusBadge key={name} tone="warning">
                {t(`warning.${name}`)}
              </StatusBadge>
            ))}
          </Group>
          <div>
            {explain(run)} {run.holdId > 0n && <HoldLink id={run.holdId} />}
          </div>
        </>
      ),
    },
  ];
}

/** The same runs as the timelines have, by when they fall due. */
export function RunTable({ bars, groupBy }: { bars: Bar[]; groupBy: string }): ReactNode {
  const { t } = useTranslation("forecast");
  const columns = useColumns(groupBy);

  return (
    <Pages count={Math.ceil(bars.length / pageSize)}>
      {(page) => (
        <DataTable
          label={t("title")}
          rows={bars.slice(page * pageSize, (page + 1) * pageSize)}
          rowKey={({ id }) => id}
          columns={columns}
        />
      )}
    </Pages>
  );
}

/** One row of the table. */
export function RunDialog({ bar, groupBy, onClose }: { bar: Bar; groupBy: string; onClose: () => void }): ReactNode {
  const columns = useColumns(groupBy);

  return (
    <Dialog title={nameOf(bar.run) || bar.run.deviceId} onClose={onClose}>
      <SimpleGrid component="dl" cols={2} m={0} style={{ overflowWrap: "anywhere" }}>
        {columns.map(({ header, cell }) => (
          <DescriptionItem key={header} label={header}>
            {cell(bar)}
          </DescriptionItem>
        ))}
      </SimpleGrid>
    </Dialog>
  );
}
