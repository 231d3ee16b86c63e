import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { Job } from "@dakik/client/automation/v1/job";
import { Chip, Group, NumberInput, Select, TextInput } from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import type { UseFormReturnType } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { dailyExpression, parseDaily, week, weekdayName } from "../../schedule/daily";
import { startOf } from "../../schedule/preview";
import { type EveryFewDays, everyFewDaysRule, parseEveryFewDays } from "../../schedule/rule";
import { parseSun, type Sun, sunExpression, sunMoments } from "../../schedule/sun";
import { dayOf } from "../../shared/timeZone";
import type { JobDraft } from "./draft";

interface Props {
  form: UseFormReturnType<JobDraft>;
}

/** Keeps the parts of a schedule, which may be incomplete, and writes their expression into the form. */
function useParts<Parts>(
  form: Props["form"],
  initial: Parts,
  expressionOf: (parts: Parts) => string,
): [Parts, (change: Partial<Parts>) => void] {
  const [parts, setParts] = useState(initial);

  function change(changed: Partial<Parts>): void {
    setParts({ ...parts, ...changed });
    form.setFieldValue("scheduleExpr", expressionOf({ ...parts, ...changed }));
  }

  return [parts, change];
}

export function DailyInput({ form }: Props): ReactNode {
  const initial = parseDaily(form.values.scheduleExpr) ?? { time: "", days: week };
  const [{ time, days }, change] = useParts(form, initial, dailyExpression);

  return (
    <>
      <TimeOfDayInput form={form} time={time} onChange={change} />
      <WeekdaysInput days={days} onChange={change} />
    </>
  );
}

export function EveryFewDaysInput({ form }: Props): ReactNode {
  const { t } = useTranslation("jobs");
  const initial: EveryFewDays = parseEveryFewDays(form.values.scheduleExpr) ?? { interval: "", time: "" };
  const [{ interval, time }, change] = useParts(form, initial, everyFewDaysRule);

  return (
    <Group grow align="flex-start">
      <NumberInput
        label={t("daysApart")}
        required
        min={1}
        allowDecimal={false}
        allowNegative={false}
        value={interval}
        onChange={(interval) => change({ interval: Number(interval) || "" })}
      />
      <TimeOfDayInput form={form} time={time} onChange={change} />
    </Group>
  );
}

/** The day from which a rule counts. */
export function FirstDayInput({ form, job }: Props & { job: Job }): ReactNode {
  const { t, i18n } = useTranslation(["jobs", "shared"]);
  const start = startOf(job);

  return (
    <DatePickerInput
      label={t("firstDay")}
      description={t("firstDayHint")}
      locale={i18n.language}
      valueFormat="D MMM YYYY"
      ariaLabels={{ previousMonth: t("shared:previous"), nextMonth: t("shared:next") }}
      value={dayOf(start ? timestampDate(start) : new Date(), job.timezone)}
      onChange={(day) => form.setFieldValue("firstDay", day ?? "")}
    />
  );
}

export function SunInput({ form }: Props): ReactNode {
  const { scheduleExpr } = form.values;
  const blank: Sun = { moment: "beforeSunrise", seconds: 0, days: [] };

  // An expression that says more than the fields can stays text.
  const [sun] = useState(scheduleExpr === "" ? blank : parseSun(scheduleExpr));

  return sun && !sun.months && sun.seconds % 60 === 0 ? (
    <SunFields form={form} initial={sun} />
  ) : (
    <ExpressionInput form={form} kind="sun" />
  );
}

function SunFields({ form, initial }: Props & { initial: Sun }): ReactNode {
  const { t } = useTranslation("jobs");
  const [{ moment, seconds, days }, change] = useParts(form, initial, sunExpression);

  return (
    <>
      <Group align="flex-start" wrap="nowrap">
        <NumberInput
          label={t("minutes")}
          placeholder="0"
          flex={1}
          allowDecimal={false}
          allowNegative={false}
          value={seconds / 60 || ""}
          onChange={(minutes) => change({ seconds: Number(minutes) * 60 })}
        />
        <Select
          label={t("sunMoment")}
          flex={2}
          data={sunMoments.map((value) => ({ value, label: t(`moment.${value}`) }))}
          allowDeselect={false}
          {...form.getInputProps("scheduleExpr")}
          value={moment}
          onChange={(moment) => change({ moment: moment as Sun["moment"] })}
        />
      </Group>
      <WeekdaysInput days={days} onChange={change} />
    </>
  );
}

export function ExpressionInput({ form, kind }: Props & { kind: "cron" | "interval" | "rule" | "sun" }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <TextInput
      label={t(`${kind}Label`)}
      description={t(`${kind}Hint`)}
      required
      autoCapitalize="none"
      spellCheck={false}
      styles={{
        input: { fontFamily: "var(--mantine-font-family-monospace)" },
        description: { overflowWrap: "anywhere" },
      }}
      {...form.getInputProps("scheduleExpr")}
    />
  );
}

export function OnceInput({ form }: Props): ReactNode {
  const { t } = useTranslation("jobs");
  const { scheduleExpr } = form.values;

  // The browser's picker has no place for an offset, so an instant that has one stays text.
  const [local] = useState(/^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?)?$/.test(scheduleExpr));

  return (
    <TextInput
      type={local ? "datetime-local" : "text"}
      label={t("onceLabel")}
      required
      {...form.getInputProps("scheduleExpr")}
      value={local ? scheduleExpr.replace(" ", "T") : scheduleExpr}
    />
  );
}

/** It shows the errors of the expression that it is a part of. */
function TimeOfDayInput({
  form,
  time,
  onChange,
}: Props & { time: string; onChange: (change: { time: string }) => void }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <TextInput
      type="time"
      label={t("timeOfDay")}
      required
      {...form.getInputProps("scheduleExpr")}
      value={time}
      onChange={({ target }) => onChange({ time: target.value })}
    />
  );
}

function WeekdaysInput({
  days,
  onChange,
}: {
  days: number[];
  onChange: (change: { days: number[] }) => void;
}): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <Chip.Group multiple value={days.map(String)} onChange={(days) => onChange({ days: days.map(Number) })}>
      <Group gap={4} role="group" aria-label={t("days")}>
        {week.map((day) => (
          <Chip key={day} value={String(day)} size="xs">
            {weekdayName(day, "short")}
          </Chip>
        ))}
      </Group>
    </Chip.Group>
  );
}
