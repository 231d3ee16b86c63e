import { durationMs } from "@bufbuild/protobuf/wkt";
import { Backlog, type Job } from "@dakik/client/automation/v1/job";
import { Code } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { useCommandTypes } from "../commands/types";
import { Fact, Facts } from "../shared/Facts";
import { formatDuration } from "../shared/format";
import { DeviceLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import { ScheduleText } from "./ScheduleText";

export function JobFacts({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation("jobs");
  const type = useCommandTypes().data?.find(({ name }) => name === job.commandType);

  const lateness = job.maxLateness ?? type?.maxLateness;
  const { delays = [], nonRetryableCodes = [] } = job.retry ?? {};

  return (
    <Facts>
      <Fact label={t("device")}>
        <DeviceLink id={job.deviceId} />
      </Fact>
      <Fact label={t("command")}>
        <CommandText of={job} />
      </Fact>
      <Fact label={t("schedule")}>
        <ScheduleText job={job} />
      </Fact>
      <Fact label={t("expression")}>
        <Code>{job.scheduleExpr}</Code>
      </Fact>

      {(["validFrom", "validTo"] as const).map(
        (end) =>
          job[end] && (
            <Fact key={end} label={t(end)}>
              <Time value={job[end]} />
            </Fact>
          ),
      )}

      <Fact label={t("delays")}>{delays.map((delay) => formatDuration(delay)).join(", ") || t("noRetries")}</Fact>
      {nonRetryableCodes.length > 0 && <Fact label={t("codes")}>{nonRetryableCodes.join(", ")}</Fact>}
      <Fact label={t("ackTimeout")}>{job.ackTimeout && formatDuration(job.ackTimeout)}</Fact>
      <Fact label={t("maxLateness")}>
        {lateness && durationMs(lateness) > 0 ? formatDuration(lateness) : lateness || type ? t("noLimit") : "–"}
      </Fact>
      <Fact label={t("backlog")}>{t(job.backlog === Backlog.KEEP_ALL ? "keep.KEEP_ALL" : "keep.KEEP_LATEST")}</Fact>
      <Fact label={t("priority")}>{job.priority}</Fact>
      <Fact label={t("updated")}>
        <Time value={job.updatedAt} />
      </Fact>
    </Facts>
  );
}
