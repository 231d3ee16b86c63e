import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { ForecastResponse } from "@dakik/client/automation/v1/automation_service";
import { Alert, Button, SegmentedControl, Stack } from "@mantine/core";
import { CalendarCheck, CalendarSearch, SearchX } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { Counts } from "../shared/Counts";
import { Empty } from "../shared/Empty";
import { Section } from "../shared/Section";
import type { Filters } from "../shared/search";
import { DayTabs } from "./DayTabs";
import { formatMoment, outcomes } from "./describe";
import { FitWarning } from "./FitWarning";
import { barsOf, type Day, daysOf } from "./layout";
import { RunTable } from "./RunDetails";
import { Timelines } from "./Timelines";

const views = ["timeline", "table"] as const;

interface Props {
  forecast: ForecastResponse;
  filters: Filters<"from" | "outcome" | "day" | "view">;
  /** When it was worked out, and in which zone its times are. */
  note: string;
}

/** A forecast's figures, and one of its days. */
export function ForecastView({ forecast: { runs, summary, truncated, groupBy }, filters, note }: Props): ReactNode {
  const { t } = useTranslation(["forecast", "shared"]);
  const outcome = outcomes.find((name) => name === filters.values.outcome);
  const view = filters.values.view === "table" ? "table" : "timeline";

  const days = useMemo(
    () =>
      daysOf(
        barsOf(runs).filter((bar) => !outcome || bar.outcome === outcome),
        summary ?? {},
      ),
    [runs, summary, outcome],
  );

  const day =
    days.find(({ date }) => date === filters.values.day) ?? days.find(({ bars }) => bars.length > 0) ?? days[0];
  const lastDue = runs.at(-1)?.scheduledAt;
  const loadedUntil = truncated && lastDue ? timestampMs(lastDue) : Number.POSITIVE_INFINITY;

  if (!summary || !day || runs.length === 0) {
    return <Empty icon={CalendarCheck} title={t("empty")} hint={t("emptyHint")} />;
  }

  // The summary also counts as delayed those that are cut short. Here each run has one outcome.
  const counts = { ...summary, delayedCount: summary.delayedCount - summary.cutShortCount };

  function content(day: Day): ReactNode {
    if (day.from > loadedUntil) {
      return (
        <Empty icon={CalendarSearch} title={t("beyond")}>
          <Button variant="default" onClick={() => filters.set("from", day.date)}>
            {t("beginHere")}
          </Button>
        </Empty>
      );
    }

    if (day.bars.length === 0) {
      return outcome ? (
        <Empty icon={SearchX} title={t("shared:noMatches")} />
      ) : (
        <Empty icon={CalendarCheck} title={t("emptyDay")} />
      );
    }

    return view === "table" ? (
      <RunTable key={day.date} bars={day.bars} groupBy={groupBy} />
    ) : (
      <Timelines key={day.date} day={day} groupBy={groupBy} />
    );
  }

  return (
    <Stack>
      <Card title={t("inAll")}>
        <Counts counts={outcomes.map((name) => [t(`outcome.${name}`), counts[`${name}Count`]])} />
        <FitWarning summary={summary} />
      </Card>

      {truncated && <Alert color="yellow">{t("truncated", { count: runs.length, time: formatMoment(lastDue) })}</Alert>}

      <Section
        title={t("byDay")}
        hint={note}
        controls={
          <SegmentedControl
            aria-label={t("view")}
            data={views.map((value) => ({ value, label: t(value) }))}
            value={view}
            onChange={(value) => filters.set("view", value === "table" ? value : null)}
          />
        }
      >
        <DayTabs days={days} chosen={day} loadedUntil={loadedUntil} onChoose={(date) => filters.set("day", date)}>
          {content(day)}
        </DayTabs>
      </Section>
    </Stack>
  );
}
