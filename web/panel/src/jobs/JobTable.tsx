import type { MessageInitShape } from "@bufbuild/protobuf";
import { AutomationService, type ListJobsRequestSchema } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import type { Column } from "../shared/DataTable";
import { Labels } from "../shared/labels";
import { PagedTable } from "../shared/PagedTable";
import { DeviceLink, JobLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import { JobStatus } from "./JobStatus";
import { ScheduleText } from "./ScheduleText";

interface Props {
  request: MessageInitShape<typeof ListJobsRequestSchema>;
  empty: ReactNode;
}

export function JobTable({ request, empty }: Props): ReactNode {
  const { t } = useTranslation(["jobs", "shared"]);

  const columns: Column<{ job: Job; held: boolean; retired: boolean }>[] = [
    {
      header: t("job"),
      cell: ({ job }) => (
        <Stack gap={2} miw="10rem">
          <Text fw={600}>
            <JobLink job={job} />
          </Text>
          <Labels labels={job.labels} />
        </Stack>
      ),
    },
    { header: t("device"), cell: ({ job }) => <DeviceLink id={job.deviceId} /> },
    { header: t("command"), cell: ({ job }) => <CommandText of={job} brief /> },
    { header: t("schedule"), cell: ({ job }) => <ScheduleText job={job} /> },
    {
      header: t("next"),
      cell: ({ job, retired }) => (
        <Text style={{ whiteSpace: "nowrap" }}>
          <Time value={retired ? undefined : job.nextRunAt} relative />
        </Text>
      ),
    },
    { header: t("shared:status"), cell: (row) => <JobStatus {...row} /> },
  ];

  return (
    <PagedTable
      label={t("title")}
      method={AutomationService.method.listJobs}
      request={request}
      rows={({ jobs, holdIds, retiredDeviceIds }) =>
        jobs.map((job) => ({ job, held: String(job.id) in holdIds, retired: retiredDeviceIds.includes(job.deviceId) }))
      }
      rowKey={({ job }) => job.id}
      columns={columns}
      empty={empty}
    />
  );
}
