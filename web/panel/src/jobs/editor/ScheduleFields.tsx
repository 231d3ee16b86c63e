import type { Device } from "@dakik/client/automation/v1/device";
import { type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import { Checkbox, Chip, Group, SimpleGrid, Stack, TextInput } from "@mantine/core";
import type { FormErrors, UseFormReturnType } from "@mantine/form";
import { t } from "i18next";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { parseDaily } from "../../schedule/daily";
import { parseEveryFewDays } from "../../schedule/rule";
import { ZoneInput } from "../../schedule/ZoneInput";
import { locationText, parseLocation } from "../../shared/location";
import { dayOf } from "../../shared/timeZone";
import type { JobDraft } from "./draft";
import { DailyInput, EveryFewDaysInput, ExpressionInput, FirstDayInput, OnceInput, SunInput } from "./ScheduleInputs";
import { SchedulePreview } from "./SchedulePreview";
import type { JobZone } from "./zone";

const everyThirdDay = "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0";

const modes = {
  daily: { type: ScheduleType.CRON, start: "0 6 * * *" },
  everyFewDays: { type: ScheduleType.RRULE, start: everyThirdDay },
  sun: { type: ScheduleType.SUN, start: "sunrise-30m" },
  interval: { type: ScheduleType.INTERVAL, start: "1h" },
  once: { type: ScheduleType.ONCE, start: "" },
  cron: { type: ScheduleType.CRON, start: "0 6 * * *" },
  rule: { type: ScheduleType.RRULE, start: everyThirdDay },
};

type Mode = keyof typeof modes;

function modeOf({ scheduleType, scheduleExpr }: JobDraft): Mode {
  switch (scheduleType) {
    case ScheduleType.CRON:
      return parseDaily(scheduleExpr) ? "daily" : "cron";
    case ScheduleType.RRULE:
      return parseEveryFewDays(scheduleExpr) ? "everyFewDays" : "rule";
    case ScheduleType.SUN:
      return "sun";
    case ScheduleType.INTERVAL:
      return "interval";
    default:
      return "once";
  }
}

/** A place that cannot be read would be sent as none, and so be taken for the device's. */
export function checkLocation({ scheduleType, location }: JobDraft): FormErrors {
  const unreadable = scheduleType === ScheduleType.SUN && location.trim() !== "" && !parseLocation(location);

  return { location: unreadable ? t("schedule:locationInvalid") : null };
}

interface Props {
  form: UseFormReturnType<JobDraft>;
  /** The job as it would be saved, with the zone in which it is read. */
  job: Job;
  /** The job as the server has it. */
  saved: Job;
  zone: JobZone;
  device?: Device;
}

export function ScheduleFields({ form, job, saved, zone, device }: Props): ReactNode {
  const { t } = useTranslation(["jobs", "schedule"]);
  const radioName = useId();
  const [mode, setMode] = useState(modeOf(form.values));
  const [typed, setTyped] = useState<Partial<Record<Mode, string>>>({});
  const { scheduleType, scheduleExpr, validFrom, firstDay } = form.values;

  // A look at another kind of schedule loses nothing that was typed in this one.
  function switchTo(next: Mode): void {
    const { type, start } = modes[next];
    const carried = (next === "cron" || next === "rule") && type === scheduleType ? scheduleExpr : start;

    // Without a first day, a new rule of an old job would count from the job's creation.
    const startsToday = type === ScheduleType.RRULE && saved.scheduleType !== type && !validFrom && !firstDay;

    setTyped({ ...typed, [mode]: scheduleExpr });
    setMode(next);
    form.setValues({
      scheduleType: type,
      scheduleExpr: typed[next] ?? carried,
      firstDay: startsToday ? dayOf(new Date(), zone.name) : firstDay,
    });
  }

  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Stack gap="sm">
        <Chip.Group value={mode} onChange={(value) => switchTo(value as Mode)}>
          <Group gap={4} role="radiogroup" aria-label={t("schedule")}>
            {Object.keys(modes).map((value) => (
              <Chip key={value} name={radioName} value={value} radius="sm">
                {t(`mode.${value as Mode}`)}
              </Chip>
            ))}
          </Group>
        </Chip.Group>

        {mode === "daily" && <DailyInput form={form} />}
        {mode === "everyFewDays" && <EveryFewDaysInput form={form} />}
        {mode === "sun" && <SunInput form={form} />}
        {mode === "once" && <OnceInput form={form} />}
        {(mode === "cron" || mode === "interval" || mode === "rule") && <ExpressionInput form={form} kind={mode} />}
        {scheduleType === ScheduleType.RRULE && <FirstDayInput form={form} job={job} />}

        {mode === "sun" && (
          <TextInput
            label={t("location")}
            description={`${t("schedule:locationHint")}. ${t(device?.location ? "locationOfDevice" : "locationNeeded")}`}
            placeholder={locationText(device?.location)}
            {...form.getInputProps("location")}
          />
        )}

        <ZoneInput
          label={t("timezone")}
          description={t(`zoneHint.${zone.source}`, { zone: zone.name })}
          placeholder={zone.name}
          {...form.getInputProps("timezone")}
        />

        <WindowFields form={form} />
      </Stack>

      <SchedulePreview job={job} saved={saved} />
    </SimpleGrid>
  );
}

function WindowFields({ form }: Pick<Props, "form">): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <>
      <Checkbox
        label={t("window.use")}
        description={t("window.hint")}
        checked={form.values.window !== null}
        onChange={({ target }) =>
          form.setFieldValue("window", target.checked ? { start: "22:00", end: "06:00" } : null)
        }
      />

      {form.values.window && (
        <Group grow align="flex-start">
          <TextInput type="time" label={t("window.start")} required {...form.getInputProps("window.start")} />
          <TextInput type="time" label={t("window.end")} required {...form.getInputProps("window.end")} />
        </Group>
      )}
    </>
  );
}
