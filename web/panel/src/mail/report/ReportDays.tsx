import type { Report } from "@dakik/client/notification/v1/report";
import type { Run } from "@dakik/client/notification/v1/run";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Column, DataTable } from "../../shared/DataTable";
import { formatDay, formatNumber } from "../../shared/format";
import { TextLink } from "../../shared/links";
import { Section } from "../../shared/Section";
import { DayBadge } from "../day/DaySummary";
import { countsOf, isClosed } from "../day/run";

export function ReportDays({ report }: { report: Report }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);

  // Zeros are left out, which keeps a day to a few lines on a phone.
  const figure = (header: string, count: (run: Run) => number): Column<Run> => ({
    header,
    kind: "number",
    cell: (run) => (count(run) ? formatNumber(count(run)) : null),
  });

  return (
    <Section title={t("days.title")}>
      <DataTable
        label={t("days.title")}
        rows={report.days.flatMap(({ run }) => run ?? [])}
        rowKey={({ date }) => date}
        columns={[
          {
            header: t("days.date"),
            cell: ({ date }) => (
              <TextLink to="/mail/$date" params={{ date }} style={{ whiteSpace: "nowrap" }}>
                {formatDay(date, "medium")}
              </TextLink>
            ),
          },
          { header: t("shared:status"), cell: (run) => <DayBadge run={run} /> },
          figure(t("days.total"), (run) => countsOf(run).total),
          figure(t("person.SENT"), (run) => countsOf(run).sent),
          figure(t("person.REJECTED"), (run) => countsOf(run).rejected),
          figure(t("person.UNKNOWN"), (run) => countsOf(run).unknown),
          figure(t("person.notMailed"), (run) => (isClosed(run) && !run.outcomeUnknown ? countsOf(run).pending : 0)),
          figure(t("person.EXCLUDED"), (run) => countsOf(run).excluded),
        ]}
      />
    </Section>
  );
}
