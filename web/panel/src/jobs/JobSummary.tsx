import type { Job } from "@dakik/client/automation/v1/job";
import { SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { Fact } from "../shared/Facts";
import { ScheduleText } from "./ScheduleText";

/** What a person is asked to agree to: which device does what and, if it is `scheduled`, when. */
export function JobSummary({ job, scheduled }: { job: Job; scheduled?: boolean }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <SimpleGrid component="dl" cols={1} spacing="xs" m={0}>
      <Fact label={t("device")}>{job.deviceId}</Fact>
      <Fact label={t("command")}>
        <CommandText of={job} />
      </Fact>
      {scheduled && (
        <Fact label={t("schedule")}>
          <ScheduleText job={job} />
        </Fact>
      )}
    </SimpleGrid>
  );
}
