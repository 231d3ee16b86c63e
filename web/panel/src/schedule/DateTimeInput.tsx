import { DateTimePicker, type DateTimePickerProps } from "@mantine/dates";
import dayjs from "dayjs";
import { browserZone } from "../shared/timeZone";
import "dayjs/locale/tr";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

interface Props extends Pick<DateTimePickerProps, "label" | "placeholder" | "error" | "clearable"> {
  /** In ISO 8601. A wall time would not do: daylight saving repeats some. */
  value?: string | null;
  onChange: (instant: string | null) => void;
}

/** Picks an instant, on the browser's clock. */
export function DateTimeInput({ value, onChange, ...picker }: Props): ReactNode {
  const { t, i18n } = useTranslation(["schedule", "shared"]);
  const shown = value ? dayjs(value).format("YYYY-MM-DD HH:mm:ss") : null;

  return (
    <DateTimePicker
      description={t("inZone", { zone: browserZone })}
      locale={i18n.language}
      valueFormat="D MMM YYYY HH:mm:ss"
      value={shown}
      onChange={(wall) => wall !== shown && onChange(wall && dayjs(wall).toISOString())}
      clearButtonProps={{ "aria-label": t("remove") }}
      submitButtonProps={{ "aria-label": t("done") }}
      ariaLabels={{ previousMonth: t("shared:previous"), nextMonth: t("shared:next") }}
      timePickerProps={{ hoursInputLabel: t("hours"), minutesInputLabel: t("minutes") }}
      {...picker}
    />
  );
}
