import type { Report } from "@dakik/client/notification/v1/report";
import type { Run } from "@dakik/client/notification/v1/run";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Column, DataTable } from "../../shared/DataTable";
import { formatDay, formatNumber } from "../../shared/format";
import { TextLink } from "../../shared/links";
import { Section } from "../../shared/Section";
import { DayBadge } from "../day/DaySummary";

export function ReportDays({ report }: { report: Report }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);

  // Zeros are left out, which keeps a day to a few lines on a phone.
  const figure = (header: string, name: "total" | "sent" | "rejected" | "unknown" | "excluded"): Column<Run> => ({
    header,
    kind: "number",
    cell: ({ counts }) => (counts?.[name] ? formatNumber(counts[name]) : null),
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
          figure(t("days.total"), "total"),
          figure(t("person.SENT"), "sent"),
          figure(t("person.REJECTED"), "rejected"),
          figure(t("person.UNKNOWN"), "unknown"),
          figure(t("person.EXCLUDED"), "excluded"),
        ]}
      />
    </Section>
  );
}
