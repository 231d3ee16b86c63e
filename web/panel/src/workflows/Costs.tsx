import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import type { Cost } from "@dakik/client/workflow/v1/stats";
import type { GetWorkflowStatsResponse } from "@dakik/client/workflow/v1/workflow_service";
import { LineChart } from "@mantine/charts";
import { Group, NumberInput, Paper, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DataTable } from "../shared/DataTable";
import { formatDuration, formatNumber } from "../shared/format";
import { Section } from "../shared/Section";

/** A field that is half typed holds text. */
export type TypedPrices = Record<"perTimeUnit" | "perTransition", number | string>;

interface Props {
  stats: GetWorkflowStatsResponse;
  prices: TypedPrices;
  onPrices: (prices: TypedPrices) => void;
}

export function Costs({ stats, prices, onPrices }: Props): ReactNode {
  const { t, i18n } = useTranslation("workflows");

  return (
    <Section title={t("cost.title")} hint={t("cost.hint")}>
      <Stack>
        <Group gap="xs" align="flex-end">
          {(["perTimeUnit", "perTransition"] as const).map((price) => (
            <NumberInput
              key={price}
              label={t(`cost.${price}`)}
              value={prices[price]}
              onChange={(value) => onPrices({ ...prices, [price]: value })}
              decimalSeparator={i18n.language === "tr" ? "," : "."}
              allowNegative={false}
              max={1e12}
              clampBehavior="strict"
              hideControls
              flex="1 1 9rem"
              maw="15rem"
            />
          ))}
        </Group>

        {stats.cost?.breakEvenWait ? <Comparison stats={stats} cost={stats.cost} /> : <Text>{t("cost.free")}</Text>}
      </Stack>
    </Section>
  );
}

function Comparison({ stats, cost }: { stats: GetWorkflowStatsResponse; cost: Cost }): ReactNode {
  const { t } = useTranslation("workflows");

  // Times are milliseconds for each execution, which mean more to a reader than sums do.
  const each = (total: Duration | undefined): number => (total ? durationMs(total) : 0) / Number(stats.executions);
  const [work, wait, breakEven] = [each(stats.workTime), each(stats.waitTime), each(cost.breakEvenWait)];

  // A function pays the same for every moment, so its cost is in proportion to work and wait together.
  const inFunction = (waited: number): number => (cost.inFunction * (work + waited)) / (work + wait || 1);

  const farthest = 1.5 * Math.max(wait, breakEven, 1);
  const waits = Array.from({ length: 31 }, (_, index) => (farthest * index) / 30);
  const lineStyle = { color: "gray.6", strokeDasharray: "4 4" };

  return (
    <>
      <Paper withBorder p="md">
        <Text fw={600}>{t(cost.orchestrated < cost.inFunction ? "cost.orchestratedWins" : "cost.functionWins")}</Text>
        <Text c="dimmed" mb="md">
          {t("cost.crossing", { breakEven: formatDuration(breakEven, 2), wait: formatDuration(wait, 2) })}
        </Text>

        <LineChart
          h={300}
          data={waits.map((waited) => ({ waited, inFunction: inFunction(waited), orchestrated: cost.orchestrated }))}
          dataKey="waited"
          series={[
            { name: "inFunction", label: t("cost.inFunction"), color: "orange.7", strokeDasharray: "8 4" },
            { name: "orchestrated", label: t("cost.orchestrated"), color: "lagoon.5" },
          ]}
          referenceLines={[
            { x: breakEven, label: t("cost.breakEven"), labelPosition: "insideTopLeft", ...lineStyle },
            { x: wait, label: t("cost.recorded"), labelPosition: "insideBottomLeft", ...lineStyle },
          ]}
          xAxisLabel={t("cost.axis")}
          xAxisProps={{ type: "number", domain: [0, farthest], tickFormatter: (waited) => formatDuration(waited, 2) }}
          yAxisProps={{ tickFormatter: (value) => formatNumber(value, { notation: "compact" }) }}
          tooltipProps={{ labelFormatter: (waited) => formatDuration(Number(waited), 2) }}
          valueFormatter={formatCost}
          curveType="linear"
          withDots={false}
          withLegend
        />
      </Paper>

      <DataTable
        label={t("cost.title")}
        rows={[1, 5, 20, 100]}
        rowKey={(times) => times}
        columns={[
          { header: t("cost.waits"), cell: (times) => (times === 1 ? t("cost.recorded") : t("cost.times", { times })) },
          { header: t("cost.inFunction"), kind: "number", cell: (times) => formatCost(inFunction(times * wait)) },
          { header: t("cost.orchestrated"), kind: "number", cell: () => formatCost(cost.orchestrated) },
        ]}
      />
    </>
  );
}

function formatCost(cost: number): string {
  return formatNumber(cost, cost < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });
}
