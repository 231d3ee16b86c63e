import type { Job } from "@dakik/client/automation/v1/job";
import { SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { DescriptionItem } from "../shared/DescriptionList";
import { ScheduleText } from "./ScheduleText";

/** What a person is asked to agree to: which device does what and, if it is `scheduled`, when. */
export function JobSummary({ job, scheduled }: { job: Job; scheduled?: boolean }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <SimpleGrid component="dl" cols={1} spacing="xs" m={0}>
      <DescriptionItem label={t("device")}>{job.deviceId}</DescriptionItem>
      <DescriptionItem label={t("command")}>
        <CommandText of={job} />
      </DescriptionItem>
      {scheduled && (
        <DescriptionItem label={t("schedule")}>
          <ScheduleText job={job} />
        </DescriptionItem>
      )}
    </SimpleGrid>
  );
}
