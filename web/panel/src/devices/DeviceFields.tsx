import { Textarea, TextInput } from "@mantine/core";
import { type UseFormReturnType, useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { parseDuration } from "../schedule/duration";
import { ZoneInput } from "../schedule/ZoneInput";
import { useIsScoped } from "../shared/access";
import { parseLabels } from "../shared/labels";
import { parseLocation } from "../shared/location";
import { focusFirstError } from "../shared/useAction";
import type { DeviceDraft } from "./draft";

type DeviceForm = UseFormReturnType<DeviceDraft>;

/** It checks only what the server never sees: a key that is given twice, and how a location or a duration is written. */
export function useDeviceForm(initialValues: DeviceDraft): DeviceForm {
  const { t } = useTranslation(["devices", "jobs", "schedule"]);

  return useForm<DeviceDraft>({
    initialValues,
    validate: {
      labels: (text) => {
        const keys = parseLabels(text, []).map(([key]) => key);
        const key = keys.find((key, position) => keys.indexOf(key) < position);

        return key === undefined ? null : t("labelTwice", { key });
      },
      location: (text) => (text.trim() && !parseLocation(text) ? t("schedule:locationInvalid") : null),
      max_silence: (text) => (text.trim() && !parseDuration(text.trim()) ? t("jobs:notDuration") : null),
    },
  });
}

export function isValid(form: DeviceForm): boolean {
  const { hasErrors, errors } = form.validate();

  focusFirstError(form, errors);

  return !hasErrors;
}

/** What describes a device. Labels decide who reaches it, so somebody who is limited by them cannot change them. */
export function DeviceFields({ form }: { form: DeviceForm }): ReactNode {
  const { t } = useTranslation(["devices", "schedule"]);
  const scoped = useIsScoped();

  return (
    <>
      <TextInput label={t("name")} {...form.getInputProps("name")} />
      {!scoped && (
        <Textarea
          label={t("labels")}
          description={t("labelsHint")}
          placeholder="farm=north, well=w07"
          rows={2}
          autoCapitalize="none"
          spellCheck={false}
          {...form.getInputProps("labels")}
        />
      )}
      <ZoneInput label={t("timezone")} openOnFocus={false} {...form.getInputProps("timezone")} />
      <TextInput label={t("location")} description={t("schedule:locationHint")} {...form.getInputProps("location")} />
      <TextInput
        label={t("maxSilence")}
        description={t("maxSilenceHint")}
        autoCapitalize="none"
        spellCheck={false}
        {...form.getInputProps("max_silence")}
      />
    </>
  );
}

export function AddressField({ form, autoFocus }: { form: DeviceForm; autoFocus?: boolean }): ReactNode {
  const { t } = useTranslation("devices");

  return (
    <TextInput
      label={t("address")}
      description={t("addressHint")}
      placeholder={form.values.id}
      autoCapitalize="none"
      spellCheck={false}
      data-autofocus={autoFocus}
      {...form.getInputProps("address")}
    />
  );
}
