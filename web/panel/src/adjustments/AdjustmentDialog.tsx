import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Autocomplete, SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { splitIds } from "../holds/draft";
import { Caution } from "../shared/Caution";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { DryRunNote } from "../shared/DryRunNote";
import { asDay, dayOf, periodOf } from "../shared/days";
import { useDeviceLabels } from "../shared/deviceLabels";
import { formatDuration } from "../shared/format";
import { parseSelector, useKnownLabels } from "../shared/labels";
import { browserZone } from "../shared/timeZone";
import { focusFirstError } from "../shared/useAction";

const { createAdjustment } = AutomationService.method;

export function AdjustmentDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation("adjustments");
  const ofDevices = useDeviceLabels();
  const ofJobs = useKnownLabels();

  const form = useForm({
    initialValues: { name: "", percent: "", labels: "", deviceIds: "", startsAt: "", until: "" },
  });

  const { values } = form;
  const today = dayOf(Date.now());

  // A day that has begun is left to the server's "now".
  const first = values.startsAt > today ? asDay(values.startsAt) : undefined;
  const { from: startsAt, until } = periodOf(first, asDay(values.until));

  // Plain text, since Mantine's input for numbers makes 125 of "12,5". Turkish puts the sign first.
  const digits = values.percent.match(/^[\s%]*(\d{1,9})[\s%]*$/)?.[1];

  const effect = {
    percent: Number(digits ?? 0),
    labels: parseSelector(values.labels, [...ofDevices.labels, ...ofJobs.labels]),
    deviceIds: splitIds(values.deviceIds),
  };

  function validate(): boolean {
    const errors: Record<string, string> = digits === undefined ? { percent: t("form.notWhole") } : {};

    // A date that is half typed reads as empty, which would mean "now" or "for ever".
    for (const field of ["startsAt", "until"] as const) {
      const input = form.getInputNode(field) as HTMLInputElement | null;

      if (input?.validity.badInput || (values[field] && !asDay(values[field]))) {
        errors[field] = t("form.badDay");
      }
    }

    if (until && values.until < (first ?? today)) {
      errors.until = t("form.backwards");
    }

    form.setErrors(errors);
    focusFirstError(form, errors);

    return Object.keys(errors).length === 0;
  }

  return (
    <ConfirmDialog
      method={createAdjustment}
      request={{ adjustment: { ...effect, name: values.name.trim(), startsAt, until } }}
      form={form}
      fieldPaths={{ adjustment: "" }}
      validate={validate}
      title={t("create.open")}
      confirm={t("create.confirm")}
      done={t("create.done")}
      size="lg"
      onClose={onClose}
    >
      <TextInput label={t("name")} required {...form.getInputProps("name")} />
      <TextInput
        label={t("form.percent")}
        description={t("form.percentHint")}
        required
        inputMode="numeric"
        {...form.getInputProps("percent")}
      />

      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput
          type="date"
          label={t("form.first")}
          description={t("form.firstHint")}
          {...form.getInputProps("startsAt")}
        />
        <TextInput
          type="date"
          label={t("form.last")}
          description={t("form.lastHint")}
          {...form.getInputProps("until")}
        />
        <Autocomplete
          label={t("form.labels")}
          description={t("form.labelsHint")}
          data={[...new Set([...ofDevices.texts, ...ofJobs.texts])]}
          limit={20}
          openOnFocus={false}
          autoCapitalize="none"
          {...form.getInputProps("labels")}
        />
        <Textarea
          label={t("form.devices")}
          description={t("form.devicesHint")}
          rows={1}
          autoCapitalize="none"
          spellCheck={false}
          {...form.getInputProps("deviceIds")}
        />
      </SimpleGrid>

      <DryRunNote
        method={createAdjustment}
        request={{ adjustment: { ...effect, name: "-" }, validateOnly: true }}
        ready={digits !== undefined}
        incomplete={t("form.incomplete")}
        refusals={{ "adjustment.labels": t("form.noLabels"), "adjustment.device_ids": t("form.noDevices") }}
      >
        {({ coveredDeviceCount: count }) => (
          <>
            <Text fw={600}>{t("form.example", { duration: formatDuration(effect.percent * 36_000) })}</Text>
            {count > 0 ? <Text>{t("form.covered", { count })}</Text> : <Caution>{t("form.none")}</Caution>}
          </>
        )}
      </DryRunNote>
      <Text c="dimmed">{t("form.effect", { zone: browserZone })}</Text>
    </ConfirmDialog>
  );
}
