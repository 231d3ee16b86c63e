import { Autocomplete, Chip, Group, SegmentedControl, TagsInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { HoldDraft } from "./draft";

const scopes = ["label", "devices", "all"] as const;

/** What a hold covers. The commonest of the `labels` are one click away. */
export function ScopeFields({ form, labels }: { form: UseFormReturnType<HoldDraft>; labels: string[] }): ReactNode {
  const { t } = useTranslation("holds");
  const { scope, label, deviceIds } = form.values;
  const required = t("scopeRequired");

  return (
    <>
      <SegmentedControl
        aria-label={t("covers")}
        data={scopes.map((value) => ({ value, label: t(`scope.${value}`) }))}
        {...form.getInputProps("scope")}
      />

      {scope === "label" && (
        <>
          <Autocomplete
            label={t("label")}
            placeholder={t("labelForm")}
            data={labels}
            limit={20}
            openOnFocus={false}
            required
            autoCapitalize="none"
            {...form.getInputProps("label")}
            error={form.errors.label && (label.trim() ? form.errors.label : required)}
          />
          <Group gap={4} mt={-8}>
            {labels.slice(0, 8).map((text) => (
              <Chip
                key={text}
                size="xs"
                maw="100%"
                styles={{ label: { maxWidth: "100%", overflow: "hidden" } }}
                checked={text === label}
                onChange={(checked) => form.setFieldValue("label", checked ? text : "")}
              >
                {text}
              </Chip>
            ))}
          </Group>
        </>
      )}

      {scope === "devices" && (
        <TagsInput
          label={t("scope.devices")}
          description={t("devicesHint")}
          splitChars={[",", " ", "\n"]}
          // Device ids that differ only in letter case are different devices.
          isDuplicate={(id, ids) => ids.includes(id)}
          required
          autoCapitalize="none"
          {...form.getInputProps("deviceIds")}
          error={form.errors.deviceIds && (deviceIds.length > 0 ? form.errors.deviceIds : required)}
        />
      )}
    </>
  );
}
