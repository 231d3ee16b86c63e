import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../../shared/ActionButton";
import { DescriptionItem } from "../../shared/DescriptionList";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { LeaveGuard } from "../../shared/LeaveGuard";
import { formatRange } from "../day/dates";
import { useMailConfig } from "../useMailConfig";
import { comingHolidays } from "./HolidaysInput";
import type { FieldName, SettingsFormState, Values } from "./useSettingsForm";
import type { WeekdayName } from "./WorkingDaysInput";

interface Props<Form extends Values> {
  edit: SettingsFormState<Form>;
  action: { pending: boolean; errorProps: { error: unknown; shownInline: string[] }; reset: () => void };
  /** More buttons. */
  children?: ReactNode;
}

/** The end of a form of settings: conflicts and errors, and the buttons. */
export function SaveBar<Form extends Values>({ edit, action, children }: Props<Form>): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const clean = edit.changed.length === 0;

  function discard(): void {
    edit.startFrom();
    action.reset();
  }

  return (
    <>
      {edit.conflicts.length > 0 && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />} title={t("edit.conflict")}>
          <ValueList names={edit.conflicts} values={edit.stored} />
          <Button size="xs" variant="default" mt="xs" onClick={edit.keepMine}>
            {t("edit.keepMine")}
          </Button>
        </Alert>
      )}

      <ErrorAlert {...action.errorProps} />

      <Group gap="xs">
        <ActionButton type="submit" loading={action.pending} disabled={clean || edit.conflicts.length > 0}>
          {t("shared:save")}
        </ActionButton>
        {children}

        {!clean && (
          <Button variant="subtle" onClick={discard}>
            {t("edit.discard")}
          </Button>
        )}
      </Group>

      {!clean && <LeaveGuard />}
    </>
  );
}

export function ValueList({ names, values }: { names: FieldName[]; values: Values }): ReactNode {
  const { t } = useTranslation("mail");
  const today = useMailConfig().data?.readiness.today ?? "";

  function textsOf(name: FieldName): string[] {
    const texts = [values[name] ?? []].flat().map(String);

    switch (name) {
      case "language":
        return [t(`language.${values[name] as "TURKISH" | "ENGLISH"}`)];
      case "bodyFormat":
        return [t(`format.${values[name] as "PLAIN" | "MARKDOWN"}`)];
      case "workingDays":
        return texts.length > 0 ? texts.map((day) => t(`weekday.${day as WeekdayName}`)) : [t("settings.everyDay")];
      case "holidays":
        return comingHolidays(texts, today).map(formatRange);
      default:
        return texts;
    }
  }

  return (
    <Stack component="dl" gap="xs" m={0}>
      {names.map((name) => (
        <DescriptionItem key={name} label={t(`field.${name}`)}>
          <Text span style={{ whiteSpace: "pre-wrap" }}>
            {textsOf(name).join(", ") || "–"}
          </Text>
        </DescriptionItem>
      ))}
    </Stack>
  );
}
