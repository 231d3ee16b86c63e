import { Button, CloseButton, Group, Input, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "../../shared/FormDialog";
import { addDays, type DateRange, datesIn, formatRange, isDate, rangesOf } from "../day/dates";

// A longer holiday is a mistyped month or year.
const longestDays = 90;

/** The holidays that are not over yet. The past ones stay stored, out of sight. */
export function comingHolidays(dates: string[], today: string): DateRange[] {
  return rangesOf(dates).filter(({ last }) => last >= today);
}

interface Props {
  value: string[];
  today: string;
  error?: ReactNode;
  onChange: (dates: string[]) => void;
}

export function HolidaysInput({ value, today, error, onChange }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const [adding, setAdding] = useState(false);

  return (
    <Input.Wrapper label={t("field.holidays")} labelElement="div" description={t("hint.holidays")} error={error}>
      <Stack gap="xs" align="flex-start" mt="xs">
        {comingHolidays(value, today).map((range) => (
          <Group key={range.first} gap={4} wrap="nowrap">
            <Text>{formatRange(range)}</Text>
            <CloseButton
              aria-label={t("holiday.remove", { days: formatRange(range) })}
              onClick={() => onChange(value.filter((date) => date < range.first || date > range.last))}
            />
          </Group>
        ))}

        <Button variant="default" size="xs" onClick={() => setAdding(true)}>
          {t("holiday.add")}
        </Button>
      </Stack>

      {adding && (
        <HolidayDialog
          today={today}
          onAdd={(range) => onChange([...new Set([...value, ...datesIn(range)])].sort())}
          onClose={() => setAdding(false)}
        />
      )}
    </Input.Wrapper>
  );
}

interface DialogProps {
  today: string;
  onAdd: (range: DateRange) => void;
  onClose: () => void;
}

function HolidayDialog({ today, onAdd, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("mail");

  const form = useForm<DateRange>({
    initialValues: { first: "", last: "" },
    validate: {
      first: (first) => (isDate(first) && first >= today ? null : t("holiday.badFirst")),
      last: (last, { first }) =>
        last === "" || !isDate(first) || (isDate(last) && last >= first && last < addDays(first, longestDays))
          ? null
          : t("holiday.badLast", { days: longestDays }),
    },
  });

  const { first, last } = form.values;

  function add(): void {
    if (!form.validate().hasErrors) {
      onAdd({ first, last: last || first });
      onClose();
    }
  }

  return (
    <FormDialog
      title={t("holiday.add")}
      confirm={t("holiday.confirm")}
      pending={false}
      feedback={null}
      onConfirm={add}
      onClose={onClose}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput type="date" min={today} label={t("holiday.first")} {...form.getInputProps("first")} />
        <TextInput type="date" min={first || today} label={t("holiday.last")} {...form.getInputProps("last")} />
      </SimpleGrid>
      <Text c="dimmed">{t("holiday.hint")}</Text>
    </FormDialog>
  );
}
