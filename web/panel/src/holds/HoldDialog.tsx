import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Checkbox, Select, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandFields } from "../commands/CommandFields";
import { useCommandTypes } from "../commands/types";
import { DateTimeInput } from "../schedule/DateTimeInput";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { formatTime } from "../shared/format";
import { browserZone } from "../shared/timeZone";
import { blankDraft, endOf, ends, type HoldDraft } from "./draft";
import { useTarget } from "./useTarget";

interface Props {
  /** A plan is for days to come. A stop is at once, ends whatever is on, and sends a safe command. */
  kind: "rain" | "plan" | "stop";
  label?: string;
  device?: string;
  onClose: () => void;
}

export function HoldDialog({ kind, label = "", device, onClose }: Props): ReactNode {
  const { t } = useTranslation("holds");
  const { data: types = [] } = useCommandTypes();
  const navigate = useNavigate();
  const stop = kind === "stop";

  const form = useForm<HoldDraft>({
    initialValues: {
      ...blankDraft,
      scope: device ? "devices" : stop && !label ? "all" : "label",
      label,
      deviceIds: device ?? "",
      reason: kind === "plan" ? "" : t(`${kind}.open`),
      startsAt: kind === "plan" ? ends.tonight() : null,
      stop,
      end: stop ? "released" : "day",
      commandType: stop ? "PUMP_STOP" : "",
    },
  });

  const { reason, startsAt, end, until } = form.values;
  const { target, fields, fieldPaths } = useTarget(form);
  const ending = endOf({ end, until });
  const start = startsAt ? timestampFromDate(new Date(startsAt)) : undefined;
  const hold = { ...target, reason: reason.trim(), startsAt: start, until: ending.until };

  // Tonight and tomorrow say nothing of a hold that starts later.
  const choices = startsAt ? ["day", "released", "chosen"] : [...Object.keys(ends), "chosen"];

  function chooseStart(startsAt: string | null): void {
    form.setValues({ startsAt, end: end === "tonight" || end === "tomorrow" ? "chosen" : end });
  }

  function chooseEnd(next: HoldDraft["end"]): void {
    const chosen = (end !== "day" && until) || ends.day(startsAt);

    form.setValues({ end: next, until: next === "chosen" ? chosen : ends[next]() });
  }

  return (
    <ConfirmDialog
      method={AutomationService.method.createHold}
      request={{ hold, duration: ending.duration }}
      harmlessTwice={stop}
      form={form}
      fieldPaths={fieldPaths}
      title={t(`${kind}.open`)}
      confirm={t(`${kind}.confirm`)}
      done={stop ? undefined : ({ hold }) => t(hold?.upcoming ? "plan.done" : "rain.done")}
      onDone={({ hold }) => stop && navigate({ to: "/holds/$id", params: { id: String(hold?.id) } })}
      danger={stop}
      onClose={onClose}
    >
      <Text c="dimmed">{t(`${kind}.hint`)}</Text>
      {fields}

      {/* A stop does not wait for the types, and their coming must not move its button. */}
      {stop && <CommandFields form={form} types={types.filter(({ safe }) => safe)} />}

      <TextInput label={t("reason")} required {...form.getInputProps("reason")} />
      {!stop && (
        <DateTimeInput
          label={t("starts")}
          placeholder={t("atOnce")}
          clearable
          {...form.getInputProps("startsAt")}
          onChange={chooseStart}
        />
      )}
      <Select
        label={t("lasts")}
        description={
          hold.until && end !== "chosen" && `${t("untilTime", { time: formatTime(hold.until) })} (${browserZone})`
        }
        data={choices.map((value) => ({ value, label: t(`end.${value as typeof end}`) }))}
        value={end}
        onChange={(end) => chooseEnd(end as HoldDraft["end"])}
        error={end !== "chosen" && form.errors.until}
        allowDeselect={false}
      />
      {end === "chosen" && <DateTimeInput label={t("ends")} {...form.getInputProps("until")} />}
      {kind === "plan" && (
        <Checkbox
          label={t("stopAtStart")}
          description={t("stopAtStartHint")}
          {...form.getInputProps("stop", { type: "checkbox" })}
        />
      )}
    </ConfirmDialog>
  );
}
