import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Button } from "@mantine/core";
import { CalendarClock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { Empty } from "../../shared/Empty";
import { useMailConfig } from "../useMailConfig";
import { PrepareDialog } from "./PrepareDialog";
import type { Upcoming } from "./useUpcoming";

/** Shown for today, or a day ahead, while it has no record. */
export function Unprepared({ date, upcoming }: { date: string; upcoming: Upcoming }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const config = useMailConfig().data;
  const [preparing, setPreparing] = useState(false);
  const isToday = date === upcoming.today;

  const when = isToday
    ? config && t("prepare.at", { time: config.settings.approvalTime, zone: config.settings.timezone })
    : t("prepare.later");

  return (
    <Empty
      icon={CalendarClock}
      title={t(isToday ? "prepare.notYet" : "prepare.notYetAhead")}
      hint={upcoming.enabled ? when : t("prepare.off")}
    >
      {can(NotificationService.method.createRun) &&
        upcoming.enabled &&
        config &&
        date <= config.readiness.lastPreparableDate && (
          <Button onClick={() => setPreparing(true)}>{t("prepare.open")}</Button>
        )}

      {preparing && config && <PrepareDialog dates={[date]} config={config} onClose={() => setPreparing(false)} />}
    </Empty>
  );
}
