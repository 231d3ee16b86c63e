import { ScheduleType } from "@dakik/client/automation/v1/job";
import type { Schedule } from "@dakik/client/workflow/v1/workflow";
import cronstrue from "cronstrue";
import "cronstrue/locales/tr";
import i18next, { t } from "i18next";

export function scheduleInWords({ scheduleType, scheduleExpr }: Schedule): string {
  if (scheduleType !== ScheduleType.CRON) {
    return t(scheduleType === ScheduleType.ONCE ? "workflows:schedules.once" : "workflows:schedules.interval");
  }

  try {
    return cronstrue.toString(scheduleExpr, { locale: i18next.language, use24HourTimeFormat: true });
  } catch {
    return scheduleExpr;
  }
}
