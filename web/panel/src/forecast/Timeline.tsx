import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Group, Text } from "@mantine/core";
import { Pause, TriangleAlert, X } from "lucide-react";
import { type CSSProperties, Fragment, type KeyboardEvent, type ReactNode, useId, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { explain, formatClock, formatHours, nameOf, type Outcome, outcomes, warnings, warningsOf } from "./describe";
import { axisOf, type Bar, type Day, neighbourOf, type Row } from "./layout";
import classes from "./Timeline.module.css";

const signs: Partial<Record<Outcome, ReactNode>> = {
  held: <Pause size={12} strokeWidth={0} fill="currentColor" />,
  lost: <X size={14} strokeWidth={3} />,
};

const warningSign = <TriangleAlert size={13} strokeWidth={2.5} />;

/** How many runs a row may have, and still tell of each in words. */
const mostInWords = 2;

interface Props {
  rows: Row[];
  day: Day;
  onOpen: (bar: Bar) => void;
}

/** One group's day. It is a single stop for Tab, and the arrow keys move within it. */
export function Timeline({ rows, day, onOpen }: Props): ReactNode {
  const { t } = useTranslation("forecast");
  const prefix = useId();
  const bars = rows.flatMap((row) => row.bars);
  const [focused, setFocused] = useState<number>();
  const tabStop = bars.find(({ id }) => id === focused) ?? bars[0];

  // Each arrow key draws the timeline again, and writing out a thousand times is slow.
  const words = useMemo(() => {
    const say = ({ run, outcome }: Bar): string =>
      [run.deviceId, nameOf(run), formatHours(run, day.date), t(`outcome.${outcome}`), explain(run)]
        .filter(Boolean)
        .join(", ");

    return new Map(rows.flatMap((row) => row.bars.map((bar) => [bar, say(bar)])));
  }, [rows, day, t]);

  const axis = axisOf(bars, day);
  const percent = (time: number): number =>
    Math.min(1, Math.max(0, (time - axis.from) / (axis.until - axis.from))) * 100;
  const grid = { "--step": `${percent(axis.ticks[1] ?? axis.until)}%` } as CSSProperties;

  function place(from: number, until: number): CSSProperties {
    return { left: `min(${percent(from)}%, 100% - 0.5rem)`, width: `${percent(until) - percent(from)}%` };
  }

  function move(event: KeyboardEvent, bar: Bar): void {
    const next = !event.altKey && neighbourOf(rows, bar, event.key);

    if (next) {
      event.preventDefault();
      document.getElementById(prefix + next.id)?.focus();
    }
  }

  function draw(bar: Bar): ReactNode {
    const { outcome, from, starts, until } = bar;
    const warned = warningsOf(bar.run).length > 0;

    return (
      <Fragment key={bar.id}>
        {(starts ?? until) > from && <span className={classes.wait} style={place(from, starts ?? until)} />}
        <button
          type="button"
          id={prefix + bar.id}
          className={classes.bar}
          data-outcome={outcome}
          data-warned={warned || undefined}
          style={place(starts ?? from, starts === undefined ? from : until)}
          aria-label={words.get(bar)}
          title={words.get(bar)}
          tabIndex={bar === tabStop ? 0 : -1}
          onClick={() => onOpen(bar)}
          onFocus={() => setFocused(bar.id)}
          onKeyDown={(event) => move(event, bar)}
        >
          {warned ? warningSign : signs[outcome]}
        </button>
      </Fragment>
    );
  }

  return (
    <div>
      <div className={classes.row} aria-hidden>
        <div className={classes.axis}>
          {axis.ticks.map((tick) => (
            <span key={tick} style={{ left: `${percent(tick)}%` }}>
              {formatClock(timestampFromMs(tick))}
            </span>
          ))}
        </div>
      </div>

      {rows.map((row) => (
        <div key={row.key} className={classes.row}>
          <div>
            <b>{row.deviceId}</b> <CommandText of={row.command} />
            <Text size="xs" c="dimmed" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
              {[...new Set(row.bars.map(({ run }) => nameOf(run)))].join(", ")}
            </Text>
          </div>
          <div className={classes.track} style={grid}>
            {row.bars.map(draw)}
          </div>
          <RowNote bars={row.bars} date={day.date} />
        </div>
      ))}
    </div>
  );
}

/** A row's runs in words, which a screen reader has from the bars, or else counted. */
function RowNote({ bars, date }: { bars: Bar[]; date: string }): ReactNode {
  const { t } = useTranslation("forecast");

  if (bars.length > mostInWords) {
    const counts = outcomes.flatMap((outcome) => {
      const count = bars.filter((bar) => bar.outcome === outcome).length;

      return count > 0 ? `${t(`outcome.${outcome}`)}: ${count}` : [];
    });

    const warned = warnings.flatMap((name) => {
      const count = bars.filter(({ run }) => run[name]).length;

      return count > 0 ? `${t(`warning.${name}`)}: ${count}` : [];
    });

    return <div>{[...counts, ...warned].join(" · ")}</div>;
  }

  return (
    <div aria-hidden>
      {bars.map(({ id, run, outcome }) => (
        <div key={id}>
          <b>
            {formatHours(run, date)} {outcome !== "onTime" && outcome !== "delayed" && `· ${t(`outcome.${outcome}`)}.`}
          </b>{" "}
          {explain(run)}
        </div>
      ))}
    </div>
  );
}

export function Legend(): ReactNode {
  const { t } = useTranslation("forecast");

  return (
    <Group gap="md" style={{ rowGap: 4 }} aria-hidden>
      <Group gap={6}>
        <span className={`${classes.wait} ${classes.sample}`} />
        <Text size="xs">{t("waiting")}</Text>
      </Group>

      {outcomes.map((outcome) => (
        <Group key={outcome} gap={6}>
          <span className={`${classes.bar} ${classes.sample}`} data-outcome={outcome}>
            {signs[outcome]}
          </span>
          <Text size="xs">{t(`outcome.${outcome}`)}</Text>
        </Group>
      ))}

      <Group gap={6}>
        <span className={`${classes.bar} ${classes.sample}`} data-warned>
          {warningSign}
        </span>
        <Text size="xs">{warnings.map((name) => t(`warning.${name}`)).join(" / ")}</Text>
      </Group>
    </Group>
  );
}
