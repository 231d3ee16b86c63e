import type { Run } from "@dakik/client/notification/v1/run";
import { SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DayBadge, DayRemark } from "../mail/day/DaySummary";
import { countsOf } from "../mail/day/run";
import { useUpcoming } from "../mail/day/useUpcoming";
import { Card } from "../shared/Card";
import { DescriptionItem } from "../shared/DescriptionList";
import { formatDay, formatNumber } from "../shared/format";
import { TextLink } from "../shared/links";
import { QueryState } from "../shared/QueryState";
import type { TodayQuery } from "./useToday";

export function TodaysMail({ today }: { today: TodayQuery }): ReactNode {
  const { t } = useTranslation(["overview", "mail"]);
  const upcoming = useUpcoming().data;
  const ahead = upcoming?.waiting.filter((run) => run.date > upcoming.today).length ?? 0;

  return (
    <Card id="mail" title={t("mail.title")} aside={today.data && <DayBadge run={today.data} />}>
      <QueryState query={today}>
        {(day) => (day ? <Counts day={day} /> : <Unprepared off={upcoming?.enabled === false} />)}
      </QueryState>
      {ahead > 0 && <TextLink to="/mail">{t("mail:others.ahead", { count: ahead })}</TextLink>}
    </Card>
  );
}

function Counts({ day }: { day: Run }): ReactNode {
  const { date, outcomeUnknown } = day;
  const { t } = useTranslation(["overview", "mail"]);
  const { pending, sending, sent, rejected, unknown, excluded } = countsOf(day);
  const people = { pending: pending + sending, sent, rejected, unknown, excluded };
  const names = (Object.keys(people) as (keyof typeof people)[]).filter(
    (name) => people[name] > 0 || (name === "sent" && !outcomeUnknown),
  );

  return (
    <>
      <TextLink to="/mail/$date" params={{ date }}>
        {formatDay(date, "full")}
      </TextLink>
      <DayRemark run={day} />

      <SimpleGrid component="dl" cols={3} m={0} spacing="xs">
        {names.map((name) => (
          <DescriptionItem
            key={name}
            label={name === "pending" && outcomeUnknown ? t("mail:person.mayHaveBeenMailed") : t(`mail.counts.${name}`)}
          >
            {formatNumber(people[name])}
          </DescriptionItem>
        ))}
      </SimpleGrid>
    </>
  );
}

function Unprepared({ off }: { off: boolean }): ReactNode {
  const { t } = useTranslation("overview");

  return (
    <>
      <Text c="dimmed">{t(off ? "mail.off" : "mail.none")}</Text>
      <TextLink to="/mail">{t("mail.all")}</TextLink>
    </>
  );
}
