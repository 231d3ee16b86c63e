import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Stack, Text, Title } from "@mantine/core";
import { CalendarDays } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import type { Column } from "../../shared/DataTable";
import { Empty } from "../../shared/Empty";
import { formatDay, formatNumber } from "../../shared/format";
import { TextLink } from "../../shared/links";
import { PagedTable } from "../../shared/PagedTable";
import { QueryState } from "../../shared/QueryState";
import { HealthAlerts } from "../HealthAlerts";
import { MailHeader } from "../MailHeader";
import { DayBadge, DayRemark } from "./DaySummary";
import { PrepareAhead } from "./PrepareAhead";
import { countsOf } from "./run";
import { UpcomingDays } from "./UpcomingDays";
import { useUpcoming } from "./useUpcoming";

/** Where an approval mail for several days leads. Opening it changes nothing. */
export function MailPage(): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const can = useCan();
  const upcoming = useUpcoming();

  const columns: Column<Run>[] = [
    {
      header: t("days.date"),
      cell: ({ date }) => (
        <TextLink to="/mail/$date" params={{ date }} fw={600}>
          {formatDay(date)}
        </TextLink>
      ),
    },
    {
      header: t("shared:status"),
      cell: (run) => (
        <Stack gap={2} align="flex-start">
          <DayBadge run={run} />
          <DayRemark run={run} />
        </Stack>
      ),
    },
    {
      header: t("days.total"),
      kind: "number",
      cell: (run) => (run.neverPrepared ? "–" : formatNumber(countsOf(run).total)),
    },
    { header: t("person.SENT"), kind: "number", cell: (run) => formatNumber(countsOf(run).sent) },
    { header: t("person.EXCLUDED"), kind: "number", cell: (run) => formatNumber(countsOf(run).excluded) },
    { header: t("days.failures"), kind: "number", cell: (run) => <FailureCount run={run} /> },
    {
      header: t("days.decidedBy"),
      cell: (run) => run.approvedBy || run.cancelledBy || (run.autoApproved && t("auto.title")),
    },
  ];

  return (
    <>
      <MailHeader section="days">
        {can(NotificationService.method.createRun) && upcoming.data && <PrepareAhead upcoming={upcoming.data} />}
      </MailHeader>

      <Stack>
        <HealthAlerts />

        <QueryState query={upcoming}>{(data) => <UpcomingDays upcoming={data} />}</QueryState>

        <Title order={2}>{t("days.all")}</Title>
        <PagedTable
          label={t("days.all")}
          method={NotificationService.method.listRuns}
          // Each refresh counts the people of every day on the page.
          request={{ pageSize: 14 }}
          rows={(page) => page.runs}
          rowKey={(run) => run.date}
          columns={columns}
          empty={<Empty icon={CalendarDays} title={t("days.empty")} />}
        />
      </Stack>
    </>
  );
}

function FailureCount({ run }: { run: Run }): ReactNode {
  const { rejected, unknown, pending } = countsOf(run);
  const count = rejected + unknown + (run.outcomeUnknown ? pending : 0);

  return (
    count > 0 && (
      <Text fw={600} c="var(--mantine-color-error)">
        {formatNumber(count)}
      </Text>
    )
  );
}
