import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { useSearch } from "@tanstack/react-router";
import { Activity, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { parseId } from "../shared/id";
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

export function RunsPage(): ReactNode {
  const { t } = useTranslation(["runs", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/runs" }));
  const { device, job } = filters.values;
  const status = names.find((name) => name === filters.values.status);
  const request = { deviceId: device, jobId: job ? parseId(job) : undefined, ...(status && statuses[status]) };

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
