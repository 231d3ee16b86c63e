import { Autocomplete, TextInput } from "@mantine/core";
import { type UseFormReturnType, useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { LabelsInput } from "../jobs/editor/LabelsInput";
import { useIsScoped } from "../shared/access";
import { type DeviceDraft, parseLocation } from "./draft";

type DeviceForm = UseFormReturnType<DeviceDraft>;

const zones = Intl.supportedValuesOf("timeZone");

/** The server checks every field but the location's spelling, which it never sees. */
export function useDeviceForm(initialValues: DeviceDraft): DeviceForm {
  const { t } = useTranslation("devices");

  return useForm<DeviceDraft>({
    initialValues,
    validate: { location: (text) => (text.trim() && !parseLocation(text) ? t("locationInvalid") : null) },
  });
}

/** What describes a device. Labels decide who reaches it, so somebody who is limited by them cannot change them. */
export function DeviceFields({ form }: { form: DeviceForm }): ReactNode {
  const { t } = useTranslation("devices");
  const scoped = useIsScoped();

  return (
    <>
      <TextInput label={t("name")} {...form.getInputProps("name")} />
      {!scoped && (
        <LabelsInput
          value={form.values.labels}
          error={form.errors.labels}
          onChange={(labels) => form.setFieldValue("labels", labels)}
        />
      )}
      <Autocomplete
        label={t("timezone")}
        data={zones}
        limit={20}
        openOnFocus={false}
        autoCapitalize="none"
        {...form.getInputProps("timezone")}
      />
      <TextInput label={t("location")} description={t("locationHint")} {...form.getInputProps("location")} />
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
