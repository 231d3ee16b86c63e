import { ExclusionReason } from "@dakik/client/notification/v1/recipient";
import type { Report } from "@dakik/client/notification/v1/report";
import { RunStage } from "@dakik/client/notification/v1/run";
import { Group, Paper, SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../../shared/Card";
import { Counts } from "../../shared/Counts";
import { formatDay, formatNumber } from "../../shared/format";
import { DayRemark } from "../day/DaySummary";
import type { en } from "../en";

/** The month in figures, with why people were excluded and why days were lost. */
export function ReportSums({ report }: { report: Report }): ReactNode {
  const { t } = useTranslation("mail");
  const { sent = 0, rejected = 0, unknown = 0, excluded = 0 } = report.counts ?? {};
  const runs = report.days.flatMap(({ run }) => run ?? []);
  const dryRuns = runs.filter(({ dryRun }) => dryRun).length;
  const doubtful = runs.filter(({ outcomeUnknown }) => outcomeUnknown).length;
  const lost = runs.filter(({ stage }) => stage === RunStage.MISSED);

  return (
    <>
      <Paper component="section" aria-label={t("report.sums")} withBorder p="md">
        <Counts
          counts={[
            [t("person.SENT"), sent],
            [t("person.REJECTED"), rejected],
            [t("person.UNKNOWN"), unknown],
            [t("person.notMailed"), report.notMailedCount],
            [t("person.EXCLUDED"), excluded],
            [t("report.lostDays"), report.lostDayCount],
          ]}
        />
        <Text c="dimmed" mt="sm">
          {t("report.legend")}
        </Text>
        {dryRuns > 0 && <Text mt="xs">{t("report.dryRuns", { count: dryRuns })}</Text>}
        {doubtful > 0 && <Text mt="xs">{t("report.doubtful", { count: doubtful })}</Text>}
      </Paper>

      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: "start" }}>
        <Card title={t("report.exclusions")}>
          {report.exclusions.length === 0 && <Text c="dimmed">{t("report.noExclusions")}</Text>}

          {report.exclusions.map(({ reason, count }) => (
            <Group key={reason} justify="space-between" wrap="nowrap">
              <Text>
                {reason ? t(`reason.${ExclusionReason[reason] as keyof typeof en.reason}`) : t("report.noReason")}
              </Text>
              <Text fw={600} flex="none">
                {formatNumber(count)}
              </Text>
            </Group>
          ))}
        </Card>

        <Card title={t("report.lostDays")}>
          {lost.length === 0 && <Text c="dimmed">{t("report.noLostDays")}</Text>}

          {lost.map((run) => (
            <div key={run.date}>
              <Text fw={600}>{formatDay(run.date, "full")}</Text>
              <DayRemark run={run} />
            </div>
          ))}
        </Card>
      </SimpleGrid>
    </>
  );
}
