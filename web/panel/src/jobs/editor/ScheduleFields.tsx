import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import { Chip, Group, SegmentedControl, SimpleGrid, Stack, TextInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { type Daily, dailyExpression, parseDaily, week, weekdayName } from "../../schedule/daily";
import { ZoneInput } from "../../schedule/ZoneInput";
import type { JobDraft } from "./draft";
import { SchedulePreview } from "./SchedulePreview";

const modes = {
  daily: { type: ScheduleType.CRON, start: "0 6 * * *" },
  interval: { type: ScheduleType.INTERVAL, start: "1h" },
  once: { type: ScheduleType.ONCE, start: "" },
  cron: { type: ScheduleType.CRON, start: "0 6 * * *" },
};

type Mode = keyof typeof modes;

function modeOf({ scheduleType, scheduleExpr }: JobDraft): Mode {
  if (scheduleType === ScheduleType.CRON) {
    return parseDaily(scheduleExpr) ? "daily" : "cron";
  }

  return scheduleType === ScheduleType.INTERVAL ? "interval" : "once";
}

export function ScheduleFields({ form, job }: { form: UseFormReturnType<JobDraft>; job: Job }): ReactNode {
  const { t } = useTranslation("jobs");
  const [mode, setMode] = useState(modeOf(form.values));
  const [typed, setTyped] = useState<Partial<Record<Mode, string>>>({});
  const { scheduleExpr } = form.values;

  // A look at another kind of schedule loses nothing that was typed in this one.
  function switchTo(next: Mode): void {
    const carried = mode === "daily" && next === "cron" ? scheduleExpr : modes[next].start;

    setTyped({ ...typed, [mode]: scheduleExpr });
    setMode(next);
    form.setValues({ scheduleType: modes[next].type, scheduleExpr: typed[next] ?? carried });
  }

  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Stack gap="sm">
        <SegmentedControl
          aria-label={t("schedule")}
          data={Object.keys(modes).map((value) => ({ value, label: t(`mode.${value as Mode}`) }))}
          value={mode}
          onChange={(value) => switchTo(value as Mode)}
        />

        {mode === "daily" && <DailyInput form={form} />}
        {mode === "once" && <OnceInput form={form} />}
        {(mode === "cron" || mode === "interval") && (
          <TextInput
            label={t(`${mode}Label`)}
            description={t(`${mode}Hint`)}
            required
            autoCapitalize="none"
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            {...form.getInputProps("scheduleExpr")}
          />
        )}

        <ZoneInput label={t("timezone")} placeholder="UTC" {...form.getInputProps("timezone")} />
      </Stack>

      <SchedulePreview job={job} />
    </SimpleGrid>
  );
}

function DailyInput({ form }: { form: UseFormReturnType<JobDraft> }): ReactNode {
  const { t } = useTranslation("jobs");
  const [daily, setDaily] = useState(parseDaily(form.values.scheduleExpr) ?? { time: "", days: week });

  function change(changed: Daily): void {
    setDaily(changed);
    form.setFieldValue("scheduleExpr", dailyExpression(changed));
  }

  return (
    <>
      <TextInput
        type="time"
        label={t("timeOfDay")}
        required
        {...form.getInputProps("scheduleExpr")}
        value={daily.time}
        onChange={({ target }) => change({ ...daily, time: target.value })}
      />
      <Chip.Group
        multiple
        value={daily.days.map(String)}
        onChange={(days) => change({ ...daily, days: days.map(Number) })}
      >
        <Group gap={4} role="group" aria-label={t("days")}>
          {week.map((day) => (
            <Chip key={day} value={String(day)} size="xs">
              {weekdayName(day, "short")}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
    </>
  );
}

function OnceInput({ form }: { form: UseFormReturnType<JobDraft> }): ReactNode {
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
