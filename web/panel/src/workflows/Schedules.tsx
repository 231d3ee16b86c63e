import type { JsonObject } from "@bufbuild/protobuf";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Backlog, ScheduleType } from "@dakik/client/automation/v1/job";
import {
  type MissedOccurrences,
  MissReason,
  type Schedule,
  type ScheduleState,
  type WorkflowState,
} from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { CalendarCheck, CalendarOff } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeSchedule } from "../schedule/describe";
import { Expression } from "../schedule/Expression";
import { asAccepted } from "../schedule/preview";
import { partsOf } from "../schedule/rule";
import { JsonView } from "../shared/CodeBlock";
import type { Column } from "../shared/DataTable";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { Empty } from "../shared/Empty";
import { formatDuration, formatNumber } from "../shared/format";
import { locationText } from "../shared/location";
import { PagedTable } from "../shared/PagedTable";
import { QueryState } from "../shared/QueryState";
import { noLiveRefresh } from "../shared/queries";
import { Section } from "../shared/Section";
import { StatusBadge } from "../shared/StatusBadge";
import { Time, useNow } from "../shared/Time";

interface Props {
  state: WorkflowState;
  schedules: Schedule[];
  /** Left out if no execution can be started. */
  onStart?: (input: JsonObject) => void;
}

export function Schedules({ state, schedules, onStart }: Props): ReactNode {
  const { t } = useTranslation("workflows");

  const scheduleOf = (id: bigint): Schedule | undefined =>
    schedules[state.schedules.findIndex((scheduleState) => scheduleState.id === id)];

  const columns: Column<MissedOccurrences>[] = [
    {
      header: t("missed.first"),
      cell: ({ firstAt, scheduleId }) => {
        const timeZone = scheduleOf(scheduleId)?.timezone || "UTC";

        return (
          <>
            <Time value={firstAt} timeZone={timeZone} /> ({timeZone})
          </>
        );
      },
    },
    { header: t("missed.count"), kind: "number", cell: (row) => formatNumber(row.missedCount) },
    {
      header: t("missed.schedule"),
      cell: ({ scheduleId }) => {
        const schedule = scheduleOf(scheduleId);

        return schedule
          ? (describeSchedule(schedule) ?? <Expression text={schedule.scheduleExpr} />)
          : t("missed.gone");
      },
    },
    {
      header: t("missed.why"),
      cell: ({ reason }) => t(`missed.reason.${MissReason[reason] as keyof typeof MissReason}`),
    },
  ];

  return (
    <Stack gap="xl">
      <Stack gap="sm">
        {schedules.length === 0 && (
          <Empty icon={CalendarOff} title={t("schedules.none")} hint={t("schedules.noneHint")} />
        )}

        {state.schedules.map(
          (scheduleState, index) =>
            schedules[index] && (
              <ScheduleCard
                key={scheduleState.id}
                schedule={schedules[index]}
                scheduleState={scheduleState}
                onStart={onStart}
              />
            ),
        )}
      </Stack>

      <Section title={t("missed.title")} hint={t("missed.hint")}>
        <PagedTable
          label={t("missed.title")}
          method={WorkflowService.method.listMissedOccurrences}
          request={{ workflow: state.name, pageSize: 20 }}
          rows={(page) => page.missedOccurrences}
          rowKey={(row) => `${row.scheduleId} ${row.firstAt?.seconds}`}
          columns={columns}
          empty={<Empty icon={CalendarCheck} title={t("missed.none")} />}
        />
      </Section>
    </Stack>
  );
}

interface CardProps extends Pick<Props, "onStart"> {
  schedule: Schedule;
  scheduleState: ScheduleState;
}

function ScheduleCard({ schedule, scheduleState, onStart }: CardProps): ReactNode {
  const { t } = useTranslation(["workflows", "schedule"]);
  const timeZone = schedule.timezone || "UTC";

  return (
    <Paper withBorder p="md">
      <Stack>
        <Group justify="space-between" align="flex-start">
          <div>
            <Text fw={600}>{describeSchedule(schedule)}</Text>
            <Text c="dimmed">
              <Expression text={schedule.scheduleExpr} /> {t("schedules.zone", { timeZone })}
            </Text>
          </div>

          {onStart && (
            <Button size="xs" variant="default" onClick={() => onStart(schedule.input ?? {})}>
              {t("schedules.startNow")}
            </Button>
          )}
        </Group>

        <DescriptionList>
          <DescriptionItem label={t("schedules.next")}>
            <NextStart schedules={[scheduleState]} />
          </DescriptionItem>
          <DescriptionItem label={t("schedules.last")}>
            <Time value={scheduleState.lastAt} timeZone={timeZone} />
          </DescriptionItem>
          <DescriptionItem label={t("schedules.overlap")}>
            {t(schedule.allowOverlap ? "schedules.starts" : "schedules.waits")}
          </DescriptionItem>
          <DescriptionItem label={t("schedules.backlog")}>
            {t(schedule.backlog === Backlog.KEEP_ALL ? "schedules.keepAll" : "schedules.keepLatest")}
          </DescriptionItem>
          <DescriptionItem label={t("schedules.maxLateness")}>
            {scheduleState.maxLateness ? formatDuration(scheduleState.maxLateness) : t("schedules.noLimit")}
            {scheduleState.maxLateness && !schedule.maxLateness && ` (${t("schedules.ofCommands")})`}
          </DescriptionItem>

          {schedule.location && (
            <DescriptionItem label={t("schedule:location")}>{locationText(schedule.location)}</DescriptionItem>
          )}
          {(["validFrom", "validTo"] as const).map(
            (end) =>
              schedule[end] && (
                <DescriptionItem key={end} label={t(`schedules.${end}`)}>
                  <Time value={schedule[end]} timeZone={timeZone} />
                </DescriptionItem>
              ),
          )}
        </DescriptionList>

        {scheduleState.nextAt && <Upcoming schedule={schedule} scheduleState={scheduleState} />}
        {Object.keys(schedule.input ?? {}).length > 0 && <JsonView value={schedule.input} />}
      </Stack>
    </Paper>
  );
}

function Upcoming({ schedule, scheduleState: { nextAt } }: Omit<CardProps, "onStart">): ReactNode {
  const { t } = useTranslation("workflows");
  const { scheduleType, timezone, location, validTo } = schedule;
  const scheduleExpr = asAccepted(schedule.scheduleExpr);

  // An interval or a rule goes on from any one of its occurrences as it does from its start, unless it counts them.
  const periodic = scheduleType === ScheduleType.INTERVAL || scheduleType === ScheduleType.RRULE;
  const validFrom = periodic ? (schedule.validFrom ?? nextAt) : undefined;
  const onlyNext = !schedule.validFrom && partsOf(scheduleExpr).COUNT !== undefined;
  const request = { scheduleType, scheduleExpr, timezone, location, validFrom, validTo, after: nextAt, count: 3 };
  const query = useQuery(AutomationService.method.previewSchedule, request, noLiveRefresh);

  return (
    <QueryState query={query}>
      {({ times }) => (
        <div>
          <Text size="xs" c="dimmed">
            {t("schedules.upcoming")}
          </Text>
          <Group gap="2px 24px">
            {[nextAt, ...(onlyNext ? [] : times)].map((time) => (
              <Time key={time?.seconds} value={time} timeZone={timezone || "UTC"} />
            ))}
          </Group>
        </div>
      )}
    </QueryState>
  );
}

/** The soonest occurrence of some schedules, which is in the past while it waits. */
export function NextStart({ schedules }: { schedules: ScheduleState[] }): ReactNode {
  const { t } = useTranslation("workflows");
  const now = useNow();

  const [next] = schedules
    .flatMap(({ nextAt }) => nextAt ?? [])
    .sort((one, other) => timestampMs(one) - timestampMs(other));

  // What was read a refresh ago may have started since.
  const overdue = next && timestampMs(next) < now - 10_000;

  return (
    <>
      <Time value={next} relative /> {overdue && <StatusBadge tone="waiting">{t("schedules.overdue")}</StatusBadge>}
    </>
  );
}
