import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { useSearch } from "@tanstack/react-router";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { DeviceLabelFilter, LabelKeyFilter } from "../shared/DeviceLabelFilters";
import { asDay, dayOf, startOf } from "../shared/days";
import { useDeviceLabels } from "../shared/deviceLabels";
import { ErrorAlert } from "../shared/ErrorAlert";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { parseSelector } from "../shared/labels";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { noLiveRefresh } from "../shared/queries";
import { useFilters } from "../shared/search";
import { browserZone } from "../shared/timeZone";
import { formatClock, outcomes } from "./describe";
import { ForecastView } from "./ForecastView";

const lengths = [1, 3, 7, 14, 30];
const usualLength = 7;

export function ForecastPage(): ReactNode {
  const { t } = useTranslation("forecast");
  const filters = useFilters(useSearch({ from: "/shell/forecast" }));
  const known = useDeviceLabels();
  const { label, device, group, from, days, outcome } = filters.values;

  const today = dayOf(Date.now());
  const chosen = asDay(from);
  const first = chosen && chosen > today ? chosen : today;
  const length = lengths.find((length) => String(length) === days) ?? usualLength;

  const query = useQuery(
    AutomationService.method.forecast,
    {
      labels: parseSelector(label, known.labels),
      deviceId: device,
      groupBy: group,
      // Without it the forecast begins now, and has the runs that are already waiting.
      from: first === today ? undefined : timestampFromMs(startOf(first)),
      until: timestampFromMs(startOf(first, length)),
    },
    { ...noLiveRefresh, gcTime: 0, structuralSharing: false },
  );

  const note = t("asOf", { time: formatClock(timestampFromMs(query.dataUpdatedAt)), zone: browserZone });

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        <ActionButton
          variant="default"
          leftSection={<RefreshCw size={16} />}
          loading={query.isFetching}
          onClick={() => query.refetch()}
        >
          {t("refresh")}
        </ActionButton>
      </PageHeader>

      {/* The day and the view are in the URL too, but are no filters. */}
      <FilterBar filters={{ ...filters, active: [label, device, group, from, days, outcome].some(Boolean) }}>
        <DeviceLabelFilter filters={filters} name="label" label={t("label")} placeholder={t("labelForm")} />
        <TextFilter filters={filters} name="device" label={t("device")} maxLength={21} />
        <TextFilter filters={filters} name="from" type="date" min={today} label={t("from")} />
        <SelectFilter
          filters={filters}
          name="days"
          label={t("period")}
          placeholder={t("days", { count: usualLength })}
          data={lengths.map((count) => ({ value: String(count), label: t("days", { count }) }))}
        />
        <LabelKeyFilter filters={filters} name="group" label={t("groupBy")} placeholder={t("groupByDefault")} />
        <SelectFilter
          filters={filters}
          name="outcome"
          label={t("show")}
          data={outcomes.map((value) => ({ value, label: t(`outcome.${value}`) }))}
        />
      </FilterBar>

      {/* A refusal says what to narrow, which trying again would not. */}
      {query.error && !query.data ? (
        <ErrorAlert error={query.error} />
      ) : (
        <QueryState query={query}>
          {(forecast) => <ForecastView forecast={forecast} filters={filters} note={note} />}
        </QueryState>
      )}
    </>
  );
}
