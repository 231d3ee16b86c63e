import type { Weekday } from "@dakik/client/notification/v1/settings";
import { Checkbox, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

export type WeekdayName = Exclude<keyof typeof Weekday, "UNSPECIFIED">;

const week: WeekdayName[] = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];

interface Props {
  value: WeekdayName[];
  error?: ReactNode;
  onChange: (days: WeekdayName[]) => void;
}

export function WorkingDaysInput({ value, error, onChange }: Props): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Checkbox.Group
      label={t("field.workingDays")}
      description={t("hint.workingDays")}
      error={error}
      value={value}
      onChange={(ticked) => onChange(week.filter((day) => ticked.includes(day)))}
    >
      <Group mt="xs">
        {week.map((day) => (
          <Checkbox key={day} value={day} label={t(`weekday.${day}`)} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}
