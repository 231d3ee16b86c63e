import { Autocomplete, Chip, Group, SegmentedControl, Textarea } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useIsScoped } from "../shared/access";
import { type HoldDraft, splitIds } from "./draft";

const scopes = ["label", "devices", "all"] as const;

/** What a hold covers. The commonest of the `labels` are one click away. */
export function ScopeFields({ form, labels }: { form: UseFormReturnType<HoldDraft>; labels: string[] }): ReactNode {
  const { t } = useTranslation("holds");
  const scoped = useIsScoped();
  const { scope, label, deviceIds } = form.values;
  const required = t("scopeRequired");

  return (
    <>
      <SegmentedControl
        aria-label={t("covers")}
        data={scopes.map((value) => ({ value, label: t(`scope.${scoped && value === "all" ? "mine" : value}`) }))}
        {...form.getInputProps("scope")}
      />

      {scope === "label" && (
        <>
          <Autocomplete
            label={t("label")}
            description={t("labelHint")}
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
        // Plain text, since a tag input takes in the last id only on losing the focus, in the middle of a click.
        <Textarea
          label={t("scope.devices")}
          description={t("devicesHint")}
          rows={2}
          required
          autoCapitalize="none"
          spellCheck={false}
          {...form.getInputProps("deviceIds")}
          error={form.errors.deviceIds && (splitIds(deviceIds).length > 0 ? form.errors.deviceIds : required)}
        />
      )}
    </>
  );
}
