import type { Period, Targets } from "@dakik/client/automation/v1/targets";
import { BarChart, LineChart } from "@mantine/charts";
import { SegmentedControl, SimpleGrid, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { formatNumber, formatTime } from "../shared/format";
import { useFilters } from "../shared/search";
import { formatMilliseconds, milliseconds } from "./targets";

export function Charts({ targets }: { targets: Targets }): ReactNode {
  const { t } = useTranslation("overview");
  const filters = useFilters(useSearch({ from: "/shell/" }));

  // A server that has only just started would have one bar to show for a whole day.
  const usual = targets.hours.slice(0, -2).some(isBusy) || !targets.minutes.some(isBusy) ? "day" : "hour";
  const range = (filters.values.range ?? usual) === "hour" ? "hour" : "day";
  const periods = range === "hour" ? targets.minutes : targets.hours;

  const choice = (
    <SegmentedControl
      size="xs"
      aria-label={t("chart.range")}
      value={range}
      onChange={(value) => filters.set("range", value)}
      data={[
        { value: "hour", label: t("chart.hour") },
        { value: "day", label: t("chart.day") },
      ]}
    />
  );

  return (
    <Card id="chart" title={t("chart.title")} aside={choice}>
      {periods.some(isBusy) ? (
        <Plots periods={periods} />
      ) : (
        <Text c="dimmed" ta="center" py="xl">
          {t("chart.empty")}
        </Text>
      )}
    </Card>
  );
}

function isBusy({ runsAcked, runsFaulted, runsWithdrawn, driftMax }: Period): boolean {
  return runsAcked + runsFaulted + runsWithdrawn > 0n || driftMax !== undefined;
}

const minPeriods = 15;

function Plots({ periods }: { periods: Period[] }): ReactNode {
  const { t } = useTranslation("overview");

  const data = periods.slice(Math.min(periods.findIndex(isBusy), periods.length - minPeriods)).map((period) => ({
    time: period.start && formatTime(period.start, { dateStyle: undefined, timeStyle: "short" }),
    acked: Number(period.runsAcked),
    faulted: Number(period.runsFaulted),
    withdrawn: Number(period.runsWithdrawn),
    driftMax: milliseconds(period.driftMax),
    driftP95: milliseconds(period.driftP95),
  }));

  // Commands that were sent on request have no drift.
  const drifted = periods.some(({ driftMax }) => driftMax);
  const both = { data, dataKey: "time", h: 200, pl: 8, withLegend: true, xAxisProps: { minTickGap: 24 } };

  return (
    <SimpleGrid cols={{ base: 1, md: drifted ? 2 : 1 }} spacing="xl">
      <BarChart
        {...both}
        role="figure"
        aria-label={t("chart.runs")}
        type="stacked"
        valueFormatter={formatNumber}
        yAxisProps={{ allowDecimals: false, width: "auto" }}
        series={[
          { name: "acked", label: t("chart.acked"), color: "lagoon.5" },
          { name: "withdrawn", label: t("chart.withdrawn"), color: "gray.5" },
          { name: "faulted", label: t("chart.faulted"), color: "red.7" },
        ]}
      />

      {drifted && (
        <LineChart
          {...both}
          role="figure"
          aria-label={t("chart.drift")}
          curveType="linear"
          connectNulls={false}
          dotProps={{ r: 2 }}
          valueFormatter={formatMilliseconds}
          yAxisProps={{ width: "auto" }}
          series={[
            { name: "driftMax", label: t("chart.driftMax"), color: "orange.6" },
            { name: "driftP95", label: t("chart.driftP95"), color: "blue.6", strokeDasharray: "4 3" },
          ]}
        />
      )}
    </SimpleGrid>
  );
}
