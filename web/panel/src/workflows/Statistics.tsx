import { type Duration, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import type { StepStats } from "@dakik/client/workflow/v1/stats";
import { type GetWorkflowStatsResponse, WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Button, Group, Paper, Progress, Stack, Text } from "@mantine/core";
import { useDebouncedValue, useLocalStorage } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { ChartNoAxesColumn, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { type Column, DataTable } from "../shared/DataTable";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { Empty } from "../shared/Empty";
import { SelectFilter } from "../shared/FilterBar";
import { formatDuration, formatNumber } from "../shared/format";
import { QueryState } from "../shared/QueryState";
import { noLiveRefresh } from "../shared/queries";
import { Section } from "../shared/Section";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { parseVersion } from "../workflow-definition/definition";
import { Costs, type TypedPrices } from "./Costs";
import { useVersionChoices } from "./Versions";

const periods = ["1", "7", "30"] as const;

const outcomes = [
  ["succeeded", "green"],
  ["failed", "red"],
  ["needingOperator", "orange"],
  ["running", "blue"],
  ["cancelled", "gray"],
] as const;

export function Statistics({ name, current }: { name: string; current: number }): ReactNode {
  const { t } = useTranslation("workflows");
  const filters = useFilters(useSearch({ from: "/shell/workflows/$name" }));
  const choices = useVersionChoices(current);
  const [asOf, setAsOf] = useState(Date.now);
  const days = periods.find((period) => period === filters.values.days);

  const [typed, setTyped] = useLocalStorage<TypedPrices>({
    key: "dakik-prices",
    defaultValue: { perTimeUnit: 1, perTransition: 0.25 },
    getInitialValueInEffect: false,
  });

  const [prices] = useDebouncedValue(typed, 400);

  // Each answer reads every execution on record, which is too much to ask for every few seconds.
  const query = useQuery(
    WorkflowService.method.getWorkflowStats,
    {
      workflow: name,
      version: parseVersion(filters.values.version),
      startedFrom: days && timestampFromMs(asOf - Number(days) * 86_400_000),
      prices: { perTimeUnit: Number(prices.perTimeUnit) || 0, perTransition: Number(prices.perTransition) || 0 },
    },
    { ...noLiveRefresh, placeholderData: keepPreviousData },
  );

  return (
    <Stack gap="lg">
      <Group align="flex-end" gap="xs">
        <SelectFilter filters={filters} name="version" label={t("version")} data={choices} />
        <SelectFilter
          filters={filters}
          name="days"
          label={t("stats.period")}
          data={periods.map((value) => ({ value, label: t(`stats.last.${value}`) }))}
        />
        <Button
          variant="default"
          leftSection={<RefreshCw size={16} />}
          onClick={() => (days ? setAsOf(Date.now()) : query.refetch())}
        >
          {t("stats.refresh")}
        </Button>

        {query.dataUpdatedAt > 0 && (
          <Text c="dimmed" lh="36px">
            {t("stats.asOf")} <Time value={timestampFromMs(query.dataUpdatedAt)} relative />
          </Text>
        )}
      </Group>

      <QueryState query={query}>
        {(stats) =>
          stats.executions === 0n ? (
            <Empty icon={ChartNoAxesColumn} title={t("stats.none")} />
          ) : (
            <Stack gap="xl" aria-busy={query.isFetching}>
              <Totals stats={stats} />
              <StepRates steps={stats.steps} />
              <Costs stats={stats} prices={typed} onPrices={setTyped} />
            </Stack>
          )
        }
      </QueryState>
    </Stack>
  );
}

function Totals({ stats }: { stats: GetWorkflowStatsResponse }): ReactNode {
  const { t } = useTranslation("workflows");
  const times = ["workTime", "waitTime", "wallTime", "longestExecution", "workSavedByRedrive"] as const;

  return (
    <Paper withBorder p="md">
      <Progress.Root size="lg" aria-hidden>
        {outcomes.map(([outcome, color]) => (
          <Progress.Section
            key={outcome}
            color={color}
            value={(100 * Number(stats[outcome])) / Number(stats.executions)}
          />
        ))}
      </Progress.Root>

      <Group gap="4px 20px" mt="xs" mb="lg">
        {outcomes.map(([outcome, color]) => (
          <Text key={outcome}>
            <Text span c={`${color}.6`} aria-hidden>
              ●
            </Text>{" "}
            {t(`stats.${outcome}`)} <b>{formatNumber(stats[outcome])}</b>
          </Text>
        ))}
      </Group>

      <DescriptionList>
        {(["executions", "transitions", "compensationSteps"] as const).map((count) => (
          <DescriptionItem key={count} label={t(`stats.${count}`)}>
            {formatNumber(stats[count])}
          </DescriptionItem>
        ))}

        {times.map((time) => (
          <DescriptionItem key={time} label={t(`stats.${time}`)}>
            {formatRoughDuration(stats[time])}
          </DescriptionItem>
        ))}
      </DescriptionList>
    </Paper>
  );
}

function StepRates({ steps }: { steps: StepStats[] }): ReactNode {
  const { t } = useTranslation("workflows");
  const twoPlaces = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

  const columns: Column<StepStats>[] = [
    { header: t("stats.step"), cell: (step) => <Text fw={600}>{step.name}</Text> },
    ...(["reached", "attempts", "errors"] as const).map((count) => ({
      header: t(`stats.${count}`),
      kind: "number" as const,
      cell: (step: StepStats) => formatNumber(step[count]),
    })),
    {
      header: t("stats.attemptsPerReached"),
      kind: "number",
      cell: (step) => (step.reached > 0n ? formatNumber(step.attemptsPerReached, twoPlaces) : "–"),
    },
    { header: t("stats.workTime"), kind: "number", cell: (step) => formatRoughDuration(step.workTime) },
  ];

  return (
    <Section title={t("stats.byStep")} hint={t("stats.byStepHint")}>
      <DataTable label={t("stats.byStep")} rows={steps} rowKey={(step) => step.name} columns={columns} />
    </Section>
  );
}

function formatRoughDuration(duration: Duration | undefined): string {
  return formatDuration(duration ?? 0, 2);
}
