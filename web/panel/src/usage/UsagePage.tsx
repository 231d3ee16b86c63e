import type { MessageInitShape } from "@bufbuild/protobuf";
import { useInfiniteQuery } from "@connectrpc/connect-query";
import type { Separator } from "@dakik/client/api/v1/table";
import { AutomationService, type GetUsageRequestSchema } from "@dakik/client/automation/v1/automation_service";
import type { Usage } from "@dakik/client/automation/v1/usage";
import { Stack, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { CalendarX, Droplets } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commandChoices, useCommandTypes } from "../commands/types";
import { ActionButton } from "../shared/ActionButton";
import type { Column } from "../shared/DataTable";
import { DeviceLabelFilter, LabelKeyFilter } from "../shared/DeviceLabelFilters";
import { asDay, dayOf, periodOf } from "../shared/days";
import { useDeviceLabels } from "../shared/deviceLabels";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { formatDay } from "../shared/format";
import { parseSelector } from "../shared/labels";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { clientOf, noLiveRefresh } from "../shared/queries";
import { DeviceLink } from "../shared/resourceLinks";
import { Section } from "../shared/Section";
import { useFilters } from "../shared/search";
import { browserZone } from "../shared/timeZone";
import { ExportMenu } from "../spreadsheet/ExportMenu";
import { usageCsv } from "./csv";
import { UsageTable } from "./UsageTable";

type Request = Omit<MessageInitShape<typeof GetUsageRequestSchema>, "$typeName">;

export function UsagePage(): ReactNode {
  const { t } = useTranslation("usage");
  const filters = useFilters(useSearch({ from: "/shell/usage" }));
  const known = useDeviceLabels();
  const { data: types = [] } = useCommandTypes();
  const { label, device, command, group } = filters.values;

  const today = dayOf(Date.now());
  const last = asDay(filters.values.to);
  const first = asDay(filters.values.from) ?? `${(last ?? today).slice(0, 8)}01`;
  const backwards = first > (last ?? today);

  const request: Request = {
    ...periodOf(first, last),
    labels: parseSelector(label, known.labels),
    deviceId: device,
    commandType: command,
    groupBy: group,
  };

  const period = t(last ? "period" : "periodToNow", {
    from: formatDay(first),
    to: last && formatDay(last),
    zone: browserZone,
  });

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        <ExportMenu
          name={`usage-${first}-${last ?? today}`}
          heading={t("export")}
          chunks={(separator) => exportUsage(request, separator)}
        />
      </PageHeader>

      <FilterBar filters={filters}>
        <TextFilter filters={filters} name="from" type="date" label={t("from")} />
        <TextFilter filters={filters} name="to" type="date" label={t("to")} />
        <LabelKeyFilter filters={filters} name="group" label={t("groupBy")} placeholder={t("device")} />
        <DeviceLabelFilter filters={filters} name="label" label={t("label")} placeholder={t("labelForm")} />
        <TextFilter filters={filters} name="device" label={t("device")} maxLength={21} />
        <SelectFilter
          filters={filters}
          name="command"
          label={t("command")}
          data={commandChoices(types.filter(({ activity }) => activity))}
        />
      </FilterBar>

      {backwards ? <Empty icon={CalendarX} title={t("backwards")} /> : <Sums request={request} period={period} />}
    </>
  );
}

function Sums({ request, period }: { request: Request; period: string }): ReactNode {
  const { t } = useTranslation("usage");

  // Every page sums the whole period, which is too much to do every few seconds.
  const query = useInfiniteQuery(
    AutomationService.method.getUsage,
    { ...request, pageSize: 100, pageToken: "" },
    {
      ...noLiveRefresh,
      gcTime: 0,
      pageParamKey: "pageToken",
      getNextPageParam: (page) => page.nextPageToken || undefined,
    },
  );

  const title = request.groupBy ? t("byLabel", { key: request.groupBy }) : t("byDevice");

  const owner: Column<Usage> = request.groupBy
    ? { header: request.groupBy, cell: ({ group }) => <Text fw={600}>{group || t("ungrouped")}</Text> }
    : { header: t("device"), cell: ({ deviceId }) => <DeviceLink id={deviceId} /> };

  return (
    <QueryState query={query}>
      {({ pages }) =>
        pages[0]?.usages.length ? (
          <Stack gap="lg">
            <Section title={t("totals")} hint={period}>
              <UsageTable label={t("totals")} rows={pages[0].totals} />
            </Section>

            <Section title={title} hint={t("unconfirmedHint")}>
              <UsageTable label={title} rows={pages.flatMap(({ usages }) => usages)} owner={owner} />

              {query.hasNextPage && (
                <ActionButton
                  variant="default"
                  mt="sm"
                  loading={query.isFetching}
                  onClick={() => query.fetchNextPage()}
                >
                  {t("more")}
                </ActionButton>
              )}
            </Section>
          </Stack>
        ) : (
          <Empty icon={Droplets} title={t("empty")} hint={period} />
        )
      }
    </QueryState>
  );
}

// It is one chunk, since the header names the outputs of every row.
async function* exportUsage(request: Request, separator: Separator): AsyncIterable<{ chunk: Uint8Array }> {
  const usages: Usage[] = [];
  let pageToken = "";

  do {
    const page = await clientOf(AutomationService).getUsage({
      ...request,
      pageSize: 1000,
      pageToken,
      omitTotals: true,
    });

    usages.push(...page.usages);
    pageToken = page.nextPageToken;
  } while (pageToken);

  yield { chunk: new TextEncoder().encode(usageCsv(usages, request.groupBy, separator)) };
}
