import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { LeapDay, type Settings } from "@dakik/client/notification/v1/settings";
import { Button, Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";

const { updateSettings } = NotificationService.method;

export function LeapDayChoice({ settings }: { settings: Settings }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const [now, other] =
    settings.leapDay === LeapDay.MARCH_1
      ? (["MARCH_1", "FEBRUARY_28"] as const)
      : (["FEBRUARY_28", "MARCH_1"] as const);

  // Fixed when the dialog opens, so that somebody else's change cannot reverse what it asks.
  const [wanted, setWanted] = useState<typeof other>();

  return (
    <Group justify="space-between" gap="xs">
      <Text>{t("leapDay.now", { day: t(`leapDay.${now}`) })}</Text>

      {can(updateSettings) && (
        <Button variant="default" size="xs" onClick={() => setWanted(other)}>
          {t("leapDay.move", { day: t(`leapDay.${other}`) })}
        </Button>
      )}

      {wanted && (
        <ConfirmDialog
          method={updateSettings}
          request={{ settings: { leapDay: LeapDay[wanted] }, updateMask: { paths: ["leap_day"] } }}
          title={t("leapDay.title")}
          confirm={t("leapDay.move", { day: t(`leapDay.${wanted}`) })}
          done={t("edit.saved")}
          onClose={() => setWanted(undefined)}
        >
          <Text>{t("leapDay.warning", { day: t(`leapDay.${wanted}`) })}</Text>
        </ConfirmDialog>
      )}
    </Group>
  );
}
