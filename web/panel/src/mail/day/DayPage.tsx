import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Divider, Group, Paper, Stack, Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { CalendarOff, EyeOff, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { Empty } from "../../shared/Empty";
import { formatDay, formatTime } from "../../shared/format";
import { TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { QueryState } from "../../shared/QueryState";
import { DryRun, FailingDuties } from "../HealthAlerts";
import { useMailConfig } from "../useMailConfig";
import { AddPeople } from "./AddPeople";
import { DayActions } from "./DayActions";
import { DayCounts, DeliveryAlerts } from "./DayCounts";
import { DayBadge, DaySummary, LargeDayAlert } from "./DaySummary";
import { isDate } from "./dates";
import { History } from "./History";
import { LostPeople } from "./LostPeople";
import { OtherWaitingDays } from "./OtherWaitingDays";
import { Recipients } from "./Recipients";
import { Unprepared } from "./Unprepared";
import { useDay } from "./useDay";
import { useUpcoming } from "./useUpcoming";

/** Where the approval mail leads. Opening it changes nothing. */
export function DayPage(): ReactNode {
  const { t } = useTranslation("mail");
  const { date } = useParams({ from: "/shell/mail/$date" });

  if (!isDate(date)) {
    return (
      <>
        <PageHeader title={t("title")} above={<ToDays />} />
        <Empty icon={CalendarOff} title={t("day.notADate")} hint={t("day.notADateHint")} />
      </>
    );
  }

  return <Day date={date} />;
}

function Day({ date }: { date: string }): ReactNode {
  const { t } = useTranslation("mail");
  const day = useDay(date);
  const upcoming = useUpcoming();

  return (
    <>
      <PageHeader title={formatDay(date, "full")} above={<ToDays />} badge={day.data && <DayBadge run={day.data} />} />

      <Stack>
        {(upcoming.data?.today === date || day.data?.counts?.pending !== 0) && <FailingDuties />}

        <QueryState query={day}>
          {(run) =>
            run ? (
              <DayDetails run={run} />
            ) : (
              <QueryState query={upcoming}>
                {(data) =>
                  date >= data.today ? (
                    <Unprepared date={date} upcoming={data} />
                  ) : (
                    <Empty icon={CalendarOff} title={t("day.none")} hint={t("day.noneHint")} />
                  )
                }
              </QueryState>
            )
          }
        </QueryState>
      </Stack>
    </>
  );
}

function ToDays(): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <TextLink to="/mail" activeOptions={{ exact: true }}>
      {t("title")}
    </TextLink>
  );
}

function DayDetails({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const serverDryRun = useMailConfig().data?.readiness.dryRun;

  return (
    <>
      <LargeDayAlert run={run} />

      <Paper withBorder p="md">
        <Stack>
          <Group justify="space-between" align="flex-start">
            <DaySummary run={run} />
            <DayActions run={run} />
          </Group>

          <DayCounts run={run} />
          <Divider />
          <History run={run} />
        </Stack>
      </Paper>

      <DeliveryAlerts run={run} />
      <OtherWaitingDays date={run.date} />

      {run.dryRun && <DryRun>{t("day.dryRun")}</DryRun>}
      {!run.dryRun && serverDryRun && run.counts?.pending !== 0 && <DryRun>{t("health.dryRun")}</DryRun>}

      <AddPeople run={run} byAddress />
      <People run={run} />
    </>
  );
}

function People({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();

  if (run.counts?.total === 0) {
    return run.neverPrepared && <LostPeople date={run.date} />;
  }

  if (run.purgedAt) {
    const when = formatTime(run.purgedAt, { dateStyle: "long", timeStyle: undefined });

    return <Empty icon={Trash2} title={t("day.purged")} hint={t("day.purgedHint", { when })} />;
  }

  if (!can(NotificationService.method.listRecipients)) {
    return (
      <Group gap="xs" c="dimmed" wrap="nowrap">
        <EyeOff size={16} />
        <Text>{t("day.countsOnly")}</Text>
      </Group>
    );
  }

  return <Recipients run={run} />;
}
