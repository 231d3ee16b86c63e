import { useQuery } from "@connectrpc/connect-query";
import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AlertRow } from "../alerts/AlertRow";
import { NoticeList, NoticeRow } from "../alerts/NoticeRow";
import { useAlertActions } from "../alerts/useAlertActions";
import { countText, useOpenAlerts } from "../alerts/useOpenAlerts";
import { Card } from "../shared/Card";
import { TextLink } from "../shared/links";
import { QueryState } from "../shared/QueryState";
import { holdNotices, mailNotices, type Notice, replicaNotices, targetNotices } from "./notices";
import type { TodayQuery } from "./useToday";

const maxAlerts = 8;

interface Props {
  status: GetStatusResponse;
  /** The status could not be read again. */
  stale: boolean;
  today: TodayQuery;
  /** Shown in place of `AllClear`. */
  fallback?: ReactNode;
}

export function AlertsCard({ status, stale, today, fallback }: Props): ReactNode {
  const { t } = useTranslation("overview");
  const actions = useAlertActions();
  const open = useOpenAlerts();
  const holds = useQuery(AutomationService.method.listHolds, { pageSize: 100, excludeUpcoming: true });
  const alerts = open.data?.alerts ?? [];

  // What is wrong with a replica comes first, since the alerts may then be out of date.
  const rows = [
    ...[...replicaNotices(status)].map(noticeRow),
    ...alerts.slice(0, maxAlerts).map((alert) => <AlertRow key={alert.id} alert={alert} actions={actions} />),
    ...[...holdNotices(holds.data), ...mailNotices(today.data), ...targetNotices(status.targets)].map(noticeRow),
  ];

  // All is not called well while an answer is missing or out of date, nor beneath the notice of a write-off.
  const queries: UseQueryResult<unknown, Error>[] = [open, holds, today];
  const unsure = queries.find((query) => query.isEnabled && (query.data === undefined || query.isError));
  const calm = rows.length === 0 && !unsure;

  return (
    <>
      {!calm && (
        <Card
          id="attention"
          title={t("attention.title")}
          aside={
            <TextLink to="/alerts" search={{ state: "RESOLVED" }}>
              {t("attention.history")}
            </TextLink>
          }
        >
          {unsure && <QueryState query={unsure}>{() => null}</QueryState>}
          <NoticeList>{rows}</NoticeList>
          {open.data && alerts.length > maxAlerts && (
            <TextLink to="/alerts" fw={600}>
              {t("attention.all", { number: countText(open.data) })}
            </TextLink>
          )}
        </Card>
      )}

      {fallback || (calm && !stale && !status.database?.writeOff && <AllClear />)}
      {actions.dialog}
    </>
  );
}

function noticeRow({ tone, title, detail, link }: Notice): ReactNode {
  return (
    <NoticeRow key={title} tone={tone} title={link ? <TextLink {...link}>{title}</TextLink> : title}>
      <Text c="dimmed" lineClamp={4}>
        {detail}
      </Text>
    </NoticeRow>
  );
}

function AllClear(): ReactNode {
  const { t } = useTranslation("overview");

  return (
    <Paper component={Stack} withBorder p="xl" gap="xs" ta="center" justify="center" align="center">
      <ThemeIcon variant="light" color="green" size={44} radius="xl">
        <Check size={22} />
      </ThemeIcon>
      <Title order={2}>{t("attention.calm")}</Title>
      <Text c="dimmed">{t("attention.calmHint")}</Text>
    </Paper>
  );
}
