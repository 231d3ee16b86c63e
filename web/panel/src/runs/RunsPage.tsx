import { type Timestamp, timestampDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { useSearch } from "@tanstack/react-router";
import { Activity, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commandChoices, useCommandTypes } from "../commands/types";
import { DateTimeInput } from "../schedule/DateTimeInput";
import { useCan } from "../shared/access";
import { useDeviceLabels } from "../shared/deviceLabels";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { parseId } from "../shared/id";
import { parseSelector, useKnownLabels } from "../shared/labels";
import { PageHeader } from "../shared/PageHeader";
import { clientOf } from "../shared/queries";
import { useFilters } from "../shared/search";
import { browserZone } from "../shared/timeZone";
import { ExportMenu } from "../spreadsheet/ExportMenu";
import { RunTable } from "./RunTable";

const statuses = {
  queued: { status: RunStatus.QUEUED },
  sent: { status: RunStatus.SENT },
  acked: { status: RunStatus.ACKED },
  failed: { faultsOnly: true },
  unknown: { outcomeUnknownOnly: true },
  undone: { status: RunStatus.FAILED },
};

const names = Object.keys(statuses) as (keyof typeof statuses)[];

/** A time in the URL that cannot be read is no filter, and its field shows as empty. */
function parseInstant(text = ""): Timestamp | undefined {
  const time = /^\d{4}-/.test(text) ? Date.parse(text) : Number.NaN;

  return Number.isNaN(time) ? undefined : timestampFromMs(time);
}

export function RunsPage(): ReactNode {
  const { t } = useTranslation(["runs", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/runs" }));
  const { data: types = [] } = useCommandTypes();
  const known = [...useDeviceLabels().labels, ...useKnownLabels().labels];
  const { device, job, label, command, hold } = filters.values;
  const period = { from: parseInstant(filters.values.from), until: parseInstant(filters.values.until) };
  const status = names.find((name) => name === filters.values.status);
  const request = {
    deviceId: device,
    jobId: job ? parseId(job) : undefined,
    labels: parseSelector(label, known),
    commandType: command,
    holdId: hold ? parseId(hold) : undefined,
    ...period,
    ...(status && statuses[status]),
  };

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(AutomationService.method.exportRuns) && (
          <ExportMenu
            name="runs"
            filtered={filters.active}
            chunks={(separator) =>
              clientOf(AutomationService).exportRuns({ ...request, separator, timezone: browserZone })
            }
          />
        )}
      </PageHeader>

      <FilterBar filters={filters}>
        <SelectFilter
          filters={filters}
          name="status"
          label={t("shared:status")}
          data={names.map((value) => ({ value, label: t(`filter.${value}`) }))}
        />
        <TextFilter filters={filters} name="device" label={t("device")} maxLength={21} />
        <TextFilter filters={filters} name="job" label={t("jobNumber")} inputMode="numeric" />
        <TextFilter filters={filters} name="label" label={t("label")} placeholder={t("labelForm")} />
        <SelectFilter filters={filters} name="command" label={t("command")} data={commandChoices(types)} />
        <TextFilter filters={filters} name="hold" label={t("holdNumber")} inputMode="numeric" />

        {(["from", "until"] as const).map((end) => (
          <DateTimeInput
            key={end}
            label={t(end)}
            description={undefined}
            placeholder={t("shared:any")}
            clearable
            endOfDay={end === "until"}
            flex="1 1 12rem"
            maw={{ sm: "15rem" }}
            value={period[end] && timestampDate(period[end]).toISOString()}
            onChange={(instant) => filters.set(end, instant)}
          />
        ))}
      </FilterBar>

      <RunTable
        request={request}
        empty={
          filters.active ? (
            <Empty icon={SearchX} title={t("shared:noMatches")} />
          ) : (
            <Empty icon={Activity} title={t("empty")} hint={t("emptyHint")} />
          )
        }
      />
    </>
  );
}
