import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { Grid, Group, Stack, Text, Title } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { HoldBanner } from "../holds/HoldBanner";
import { type HoldWithProgress, lastsUntil, useHolds } from "../holds/useHolds";
import { RunTable } from "../runs/RunTable";
import { previewRequest } from "../schedule/preview";
import { Card } from "../shared/Card";
import { Empty } from "../shared/Empty";
import { parseId } from "../shared/id";
import { Labels } from "../shared/labels";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { jobName } from "../shared/resourceLinks";
import { browserZone, supportedZone } from "../shared/timeZone";
import { JobActions } from "./JobActions";
import { JobProperties } from "./JobProperties";
import { JobStatus } from "./JobStatus";
import { NextTimes } from "./NextTimes";
import { OutlookBadge, useOutlook } from "./Outlook";

export function JobPage(): ReactNode {
  const { t } = useTranslation(["jobs", "runs", "shared"]);
  const { id } = useParams({ from: "/shell/jobs/$id" });
  const query = useQuery(AutomationService.method.getJob, { id: parseId(id) });
  const job = query.data?.job;
  const holdId = query.data?.holdId ?? 0n;
  const holds = useHolds([holdId]);
  const retired = query.data?.deviceRetired ?? false;

  return (
    <>
      <PageHeader
        title={job ? jobName(job) : t("shared:jobNumbered", { id })}
        badge={job && <JobStatus job={job} held={holdId > 0n} retired={retired} />}
        description={job && <Labels labels={job.labels} />}
        above={
          <TextLink to="/jobs" fz="sm">
            {t("title")}
          </TextLink>
        }
      >
        {job && !job.oneOff && <JobActions job={job} holds={holds} />}
      </PageHeader>

      <Stack>
        <QueryState query={query}>
          {({ job }) => job && <Details job={job} holds={holds} retired={retired} />}
        </QueryState>

        {/* A deleted job's history stays. */}
        <Group justify="space-between">
          <div>
            <Title order={2}>{t("recent")}</Title>
            {job && job.timezone !== browserZone && (
              <Text size="xs" c="dimmed">
                {t("inZone", { zone: browserZone })}
              </Text>
            )}
          </div>
          <TextLink to="/runs" search={{ job: id }} fz="sm">
            {t("runs:all")}
          </TextLink>
        </Group>
        <RunTable request={{ jobId: parseId(id), pageSize: 10 }} ofOneJob empty={<Empty title={t("runs:empty")} />} />
      </Stack>
    </>
  );
}

function Details({ job, holds, retired }: { job: Job; holds: HoldWithProgress[]; retired: boolean }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <>
      <HoldBanner holds={holds} />

      <Grid>
        <Grid.Col span={{ base: 12, lg: 8 }}>
          <Card title={t("settings")}>
            <JobProperties job={job} />
          </Card>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 4 }}>
          <Card title={t("nextTimes")}>
            {retired ? (
              <Text c="dimmed">{t("noneWhileRetired")}</Text>
            ) : job.nextRunAt ? (
              <Upcoming job={job} holds={holds} />
            ) : (
              <Text c="dimmed">{t(job.enabled || job.oneOff ? "noneLeft" : "noneWhileDisabled")}</Text>
            )}
          </Card>
        </Grid.Col>
      </Grid>
    </>
  );
}

function Upcoming({ job, holds }: { job: Job; holds: HoldWithProgress[] }): ReactNode {
  const preview = useQuery(AutomationService.method.previewSchedule, previewRequest(job, 5));
  const outlook = useOutlook(job.deviceId, preview.data?.times ?? []);

  return (
    <QueryState query={preview}>
      {({ times }) => (
        <NextTimes
          times={times}
          zone={job.timezone}
          note={(time) => (
            <OutlookBadge
              run={outlook(job.id, time)}
              held={holds.some(({ hold }) => lastsUntil(hold, time))}
              timeZone={supportedZone(job.timezone)}
            />
          )}
        />
      )}
    </QueryState>
  );
}
