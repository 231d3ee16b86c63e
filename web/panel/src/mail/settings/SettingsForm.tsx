import { NotificationService, type UpdateSettingsResponse } from "@dakik/client/notification/v1/notification_service";
import { Language, type Settings, Weekday } from "@dakik/client/notification/v1/settings";
import { Alert, NumberInput, Paper, Select, SimpleGrid, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ZoneInput } from "../../schedule/ZoneInput";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { useAction } from "../../shared/useAction";
import { Consequences } from "./Consequences";
import { HolidaysInput } from "./HolidaysInput";
import { SaveBar, ValueList } from "./SaveBar";
import { type FieldName, useSettingsForm } from "./useSettingsForm";
import { type WeekdayName, WorkingDaysInput } from "./WorkingDaysInput";

const { updateSettings } = NotificationService.method;

const languages = ["TURKISH", "ENGLISH"] as const;
const clockFields: FieldName[] = ["approvalTime", "notificationTime", "timezone"];
const wholeNumber = { allowDecimal: false, allowNegative: false, maxLength: 6, hideControls: true };

type Form = Pick<
  Settings,
  "approvalTime" | "notificationTime" | "timezone" | "allowedDomains" | "reminderTime" | "holidays"
> & {
  workingDays: WeekdayName[];
  language: keyof typeof Language;
  failureAlertThreshold: number | string;
  retentionDays: number | string;
};

function valuesOf(settings: Settings): Form {
  return {
    approvalTime: settings.approvalTime,
    notificationTime: settings.notificationTime,
    reminderTime: settings.reminderTime,
    timezone: settings.timezone,
    workingDays: settings.workingDays.map((day) => Weekday[day] as WeekdayName),
    holidays: settings.holidays,
    language: Language[settings.language] as keyof typeof Language,
    allowedDomains: settings.allowedDomains,
    failureAlertThreshold: settings.failureAlertThreshold ?? "",
    retentionDays: settings.retentionDays ?? "",
  };
}

/** Saving has the server check the values, and then asks: an earlier time can start mails, and a shorter retention deletes. */
export function SettingsForm({ settings, today }: { settings: Settings; today: string }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const edit = useSettingsForm(settings, valuesOf);
  const { form, changed } = edit;
  const [checked, setChecked] = useState<UpdateSettingsResponse>();
  const values = checked?.settings && valuesOf(checked.settings);

  const check = useAction(updateSettings, {
    form,
    fieldPaths: { settings: "" },
    onDone: setChecked,
  });

  const request = edit.request({
    ...form.values,
    workingDays: form.values.workingDays.map((day) => Weekday[day]),
    language: Language[form.values.language],
    failureAlertThreshold: Number(form.values.failureAlertThreshold),
    retentionDays: Number(form.values.retentionDays),
  });

  // The form stays open to typing while the server checks it, and only what was checked may be saved.
  const [submitted, setSubmitted] = useState({ request, changed });

  function submit(): void {
    if (!check.pending) {
      setSubmitted({ request, changed });
      check.send({ ...request, validateOnly: true });
    }
  }

  function field(name: keyof Form): object {
    return { label: t(`field.${name}`), description: t(`hint.${name}`), ...form.getInputProps(name) };
  }

  return (
    <Paper withBorder p="md">
      <form onSubmit={form.onSubmit(submit)} noValidate>
        <Stack>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextInput placeholder="09:00" {...field("approvalTime")} />
            <TextInput placeholder="10:00" {...field("notificationTime")} />
            <TextInput {...field("reminderTime")} />
            <ZoneInput placeholder="UTC" {...field("timezone")} />
          </SimpleGrid>

          <WorkingDaysInput
            value={form.values.workingDays}
            error={form.errors.workingDays}
            onChange={(days) => form.setFieldValue("workingDays", days)}
          />
          <HolidaysInput
            value={form.values.holidays}
            today={today}
            error={form.errors.holidays}
            onChange={(dates) => form.setFieldValue("holidays", dates)}
          />

          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Select
              data={languages.map((value) => ({ value, label: t(`language.${value}`) }))}
              allowDeselect={false}
              {...field("language")}
            />
          </SimpleGrid>

          <TagsInput splitChars={[",", " ", ";"]} autoCapitalize="none" {...field("allowedDomains")} />

          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <NumberInput {...wholeNumber} {...field("failureAlertThreshold")} />
            <NumberInput {...wholeNumber} {...field("retentionDays")} />
          </SimpleGrid>

          <SaveBar edit={edit} action={check} />
        </Stack>
      </form>

      {checked && values && (
        <ConfirmDialog
          method={updateSettings}
          request={submitted.request}
          title={t("settings.confirm")}
          confirm={t("shared:save")}
          done={t("edit.saved")}
          danger={checked.lostDates.length > 0}
          onDone={(response) => edit.startFrom(response.settings)}
          onClose={() => setChecked(undefined)}
        >
          <ValueList names={submitted.changed} values={values} />
          <Consequences checked={checked} />

          {settings.enabled && submitted.changed.some((name) => clockFields.includes(name)) && (
            <Text>{t("settings.clockWarning")}</Text>
          )}

          {Number(values.retentionDays) < Number(settings.retentionDays) && (
            <Alert color="red" icon={<TriangleAlert size={18} />}>
              {t("settings.retentionWarning")}
            </Alert>
          )}
        </ConfirmDialog>
      )}
    </Paper>
  );
}
