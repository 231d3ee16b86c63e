import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Button, Group, SimpleGrid, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { Card } from "../../shared/Card";
import { ButtonLink } from "../../shared/links";
import { Paged } from "../../shared/PagedTable";
import { AddPeople } from "./AddPeople";
import { ApproveAll } from "./ApproveAll";
import { ApproveDialog } from "./ApproveDialog";
import { DayBadge, DaySummary, LargeDayAlert } from "./DaySummary";
import { formatNearDay } from "./dates";
import { countsOf, isUndecided } from "./run";
import { Unprepared } from "./Unprepared";
import type { Upcoming } from "./useUpcoming";

const { approveRun, listRecipients } = NotificationService.method;

/** Today and the days that are prepared ahead, with all that it takes to approve them. */
export function UpcomingDays({ upcoming }: { upcoming: Upcoming }): ReactNode {
  const { today, runs, waiting } = upcoming;
  const can = useCan();

  return (
    <>
      {can(approveRun) && <ApproveAll waiting={waiting} />}
      {runs[0]?.date !== today && <Unprepared date={today} upcoming={upcoming} />}

      {runs.map((run) => (
        <Day key={run.date} run={run} isToday={run.date === today} alone={waiting.length < 2} />
      ))}
    </>
  );
}

function Day({ run, isToday, alone }: { run: Run; isToday: boolean; alone: boolean }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const [approving, setApproving] = useState(false);
  const day = formatNearDay(run.date);
  const showsPeople = isUndecided(run) && can(listRecipients);

  return (
    <Card title={isToday ? t("days.today", { day }) : day} aside={<DayBadge run={run} />}>
      <Group>
        <DaySummary run={run} />
      </Group>
      <LargeDayAlert run={run} />
      {showsPeople && <Names run={run} />}
      <AddPeople run={run} />

      <Group gap="xs">
        <ButtonLink to="/mail/$date" params={{ date: run.date }} variant="default" flex={{ base: "auto", sm: "none" }}>
          {t(showsPeople ? "days.edit" : "days.open")}
        </ButtonLink>

        {isUndecided(run) && can(approveRun) && (
          <Button
            variant={alone ? "filled" : "default"}
            flex={{ base: "auto", sm: "none" }}
            onClick={() => setApproving(true)}
          >
            {t("approve.thisDay")}
          </Button>
        )}
      </Group>

      {approving && <ApproveDialog run={run} onClose={() => setApproving(false)} />}
    </Card>
  );
}

/** Those who would be mailed, short enough for several days to be read on a phone. */
function Names({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const { excluded } = countsOf(run);

  return (
    <>
      <Paged method={listRecipients} request={{ date: run.date, status: RecipientStatus.PENDING, pageSize: 30 }}>
        {({ recipients }) => (
          <SimpleGrid component="ul" cols={{ base: 1, sm: 2, lg: 3 }} verticalSpacing={6} m={0} p={0}>
            {recipients.map(({ id, name, email, title, unit }) => (
              <li key={id} style={{ listStyle: "none" }}>
                <Text fw={600}>{name || email}</Text>
                <Text size="xs" c="dimmed">
                  {[title, unit].filter(Boolean).join(", ") || email}
                </Text>
              </li>
            ))}
          </SimpleGrid>
        )}
      </Paged>

      {excluded > 0 && <Text c="dimmed">{t("days.excluded", { count: excluded })}</Text>}
    </>
  );
}
