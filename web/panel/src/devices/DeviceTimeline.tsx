import { timestampMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService, type ListJobsResponse } from "@dakik/client/automation/v1/automation_service";
import type { Device } from "@dakik/client/automation/v1/device";
import type { Job } from "@dakik/client/automation/v1/job";
import { Divider, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { lastsUntil, useHolds } from "../holds/useHolds";
import { OutlookBadge, useOutlook } from "../jobs/Outlook";
import { RunOutcome, RunTime } from "../runs/RunTable";
import { TextLink } from "../shared/links";
import { QueryState } from "../shared/QueryState";
import { JobLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import classes from "./DeviceTimeline.module.css";
import { useUpcoming } from "./useUpcoming";

const { listJobs, listRuns } = AutomationService.method;

/** What is coming and what ran, with the latest at the top and the present between the two. */
export function DeviceTimeline({ device: { id: deviceId, retired } }: { device: Device }): ReactNode {
  const { t } = useTranslation(["devices", "runs"]);
  const jobs = useQuery(listJobs, { deviceId, pageSize: 1000 });
  const runs = useQuery(listRuns, { deviceId, pageSize: 15 });

  return (
    <>
      <QueryState query={jobs}>
        {({ jobs, holdIds, nextPageToken }) => (
          <>
            {nextPageToken && <Text c="dimmed">{t("tooMany")}</Text>}
            {!retired && jobs.some((job) => job.nextRunAt) ? (
              <UpcomingList deviceId={deviceId} jobs={jobs} holdIds={holdIds} />
            ) : (
              <Text c="dimmed">{t(retired ? "nothingWhileRetired" : "nothingComing")}</Text>
            )}
          </>
        )}
      </QueryState>

      <Divider label={t("now")} labelPosition="left" color="var(--mantine-primary-color-filled)" fw={600} />

      <QueryState query={runs}>
        {({ runs, jobNames, nextPageToken }) => (
          <>
            {runs.length === 0 && <Text c="dimmed">{t("nothingRan")}</Text>}

            <ol aria-label={t("ran")} className={classes.timeline}>
              {runs.map((run) => (
                <li key={run.id} className={classes.entry}>
                  <div>
                    <RunTime run={run} />
                  </div>
                  <CommandAndJob command={run} job={{ id: run.jobId, name: jobNames[String(run.jobId)] }} />
                  <RunOutcome run={run} deviceRetired={retired} />
                </li>
              ))}
            </ol>

            {nextPageToken && (
              <TextLink to="/runs" search={{ device: deviceId }} fz="sm">
                {t("runs:all")}
              </TextLink>
            )}
          </>
        )}
      </QueryState>
    </>
  );
}

function UpcomingList({
  deviceId,
  jobs,
  holdIds,
}: { deviceId: string } & Pick<ListJobsResponse, "jobs" | "holdIds">): ReactNode {
  const { t } = useTranslation("devices");
  const upcoming = useUpcoming(jobs, 6).toReversed();
  const holdIdOf = (job: Job): bigint => holdIds[String(job.id)] ?? 0n;
  const holds = useHolds(upcoming.map(({ job }) => holdIdOf(job)));
  const outlook = useOutlook(
    deviceId,
    upcoming.map(({ time }) => time),
  );

  return (
    <ol aria-label={t("coming")} className={classes.timeline}>
      {upcoming.map(({ job, time }) => (
        <li key={`${job.id} ${timestampMs(time)}`} className={classes.entry} data-coming>
          <Time value={time} />
          <CommandAndJob command={outlook(job.id, time) ?? job} job={job} />
          <Group gap="xs" align="flex-start">
            <OutlookBadge
              run={outlook(job.id, time)}
              held={holds.some(({ hold }) => hold.id === holdIdOf(job) && lastsUntil(hold, time))}
            />
            <Text c="dimmed">
              <Time value={time} relative />
            </Text>
          </Group>
        </li>
      ))}
    </ol>
  );
}

interface CommandAndJobProps {
  command: Pick<Job, "commandType" | "commandPayload">;
  job: { id: bigint; name?: string };
}

function CommandAndJob({ command, job }: CommandAndJobProps): ReactNode {
  return (
    <div>
      <CommandText of={command} brief />
      <Text size="xs">
        <JobLink job={job} />
      </Text>
    </div>
  );
}
