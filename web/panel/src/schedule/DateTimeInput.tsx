import { DateTimePicker, type DateTimePickerProps } from "@mantine/dates";
import { browserZone, instantOf, supportedZone, wallTimeOf } from "../shared/timeZone";
import "dayjs/locale/tr";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

interface Props
  extends Pick<DateTimePickerProps, "label" | "placeholder" | "error" | "clearable" | "description" | "flex" | "maw"> {
  /** In ISO 8601. A wall time would not do: daylight saving repeats some. */
  value?: string | null;
  onChange: (instant: string | null) => void;
  /** The zone of the clock. Default: the browser's. */
  zone?: string;
  /** Makes a day that is picked without a time count to its end. */
  endOfDay?: boolean;
}

/** Picks an instant. */
export function DateTimeInput({ value, onChange, zone = browserZone, endOfDay, ...picker }: Props): ReactNode {
  const { t, i18n } = useTranslation(["schedule", "shared"]);
  const timeZone = supportedZone(zone);
  const shown = value ? wallTimeOf(new Date(value), timeZone) : null;

  return (
    <DateTimePicker
      description={t("inZone", { zone: timeZone })}
      locale={i18n.language}
      valueFormat="D MMM YYYY HH:mm:ss"
      value={shown}
      // Mantine would also put it in place of a value's own time.
      defaultTimeValue={endOfDay && !value ? "23:59:59" : undefined}
      onChange={(wall) => wall !== shown && onChange(wall && instantOf(wall, timeZone).toISOString())}
      clearButtonProps={{ "aria-label": t("remove") }}
      submitButtonProps={{ "aria-label": t("done") }}
      ariaLabels={{ previousMonth: t("shared:previous"), nextMonth: t("shared:next") }}
      timePickerProps={{ hoursInputLabel: t("hours"), minutesInputLabel: t("minutes") }}
      {...picker}
    />
  );
}
