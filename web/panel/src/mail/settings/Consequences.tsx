import type { UpdateSettingsResponse } from "@dakik/client/notification/v1/notification_service";
import { Alert } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatNearDay } from "../day/dates";

/** The days that a change of the settings would lose, and the mails that it would start, as the server foresees them. */
export function Consequences({ checked: { lostDates, dueCount } }: { checked: UpdateSettingsResponse }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <>
      {lostDates.length > 0 && (
        <Alert
          color="red"
          icon={<TriangleAlert size={18} />}
          title={t("settings.lost", { days: lostDates.map(formatNearDay).join(", ") })}
        >
          {t("settings.lostHint")}
        </Alert>
      )}

      {dueCount > 0 && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t("settings.due", { count: dueCount })}
        </Alert>
      )}
    </>
  );
}
