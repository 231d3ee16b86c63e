import type { Job } from "@dakik/client/automation/v1/job";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeSchedule } from "../schedule/describe";
import { Expression } from "../schedule/Expression";
import { browserZone } from "../shared/timeZone";

/** A job's schedule in words, or else as it was written, with its zone if that is not the reader's. */
export function ScheduleText({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation("jobs");

  if (job.oneOff) {
    return t("state.ONE_OFF");
  }

  return (
    <span title={job.scheduleExpr}>
      {describeSchedule(job) ?? <Expression text={job.scheduleExpr} />}
      {job.window && ` · ${t("window.within", { start: job.window.start, end: job.window.end })}`}
      {job.timezone !== browserZone && (
        <Text span c="dimmed" size="xs">
          {" "}
          ({job.timezone})
        </Text>
      )}
    </span>
  );
}
