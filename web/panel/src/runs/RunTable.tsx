import type { MessageInitShape } from "@bufbuild/protobuf";
import { AutomationService, type ListRunsRequestSchema } from "@dakik/client/automation/v1/automation_service";
import { type Run, TriggerType } from "@dakik/client/automation/v1/run";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import type { Column } from "../shared/DataTable";
import { TextLink } from "../shared/links";
import { PagedTable } from "../shared/PagedTable";
import { DeviceLink, HoldLink, JobLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import { Attempts } from "./Attempts";
import { describeAdjustment, describeOutput } from "./amounts";
import { RunBadge, type RunProps } from "./RunBadge";
import { RunReason } from "./RunReason";

interface Row {
  run: Run;
  name?: string;
}

interface Props {
  request: MessageInitShape<typeof ListRunsRequestSchema>;
  /** Leaves out the job and the device, which the page has named. */
  ofOneJob?: boolean;
  empty: ReactNode;
}

export function RunTable({ request, ofOneJob, empty }: Props): ReactNode {
  const { t } = useTranslation(["runs", "shared"]);

  const jobColumns: Column<Row>[] = [
    {
      header: t("job"),
      cell: ({ run, name }) => (
        <Text miw="8rem">
          <JobLink job={{ id: run.jobId, name }} />
        </Text>
      ),
    },
    { header: t("device"), cell: ({ run }) => <DeviceLink id={run.deviceId} /> },
  ];

  const columns: Column<Row>[] = [
    { header: t("due"), cell: ({ run }) => <RunTime run={run} /> },
    ...(ofOneJob ? [] : jobColumns),
    {
      header: t("command"),
      cell: ({ run }) => (
        <>
          <CommandText of={run} brief />
          <Text size="xs" c="dimmed">
            {describeAdjustment(run)}
          </Text>
        </>
      ),
    },
    { header: t("shared:status"), cell: ({ run }) => <RunOutcome run={run} /> },
  ];

  return (
    <PagedTable
      label={t("title")}
      method={AutomationService.method.listRuns}
      request={request}
      rows={({ runs, jobNames }): Row[] => runs.map((run) => ({ run, name: jobNames[String(run.jobId)] }))}
      rowKey={({ run }) => run.id}
      columns={columns}
      details={({ run }) => <Attempts run={run} />}
      empty={empty}
    />
  );
}

/** When a run was due, as the link to it. */
export function RunTime({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("runs");

  return (
    <>
      <TextLink to="/runs/$id" params={{ id: String(run.id) }} fw={600} style={{ whiteSpace: "nowrap" }}>
        <Time value={run.scheduledAt} />
      </TextLink>
      {(run.holdId > 0n || run.origin === TriggerType.MANUAL) && (
        <Text size="xs" c="dimmed">
          {run.holdId ? <HoldLink id={run.holdId} /> : t("manual")}
        </Text>
      )}
    </>
  );
}

export function RunOutcome(props: RunProps): ReactNode {
  return (
    <Stack gap={2} maw="20rem">
      <RunBadge {...props} />
      <Text size="xs" c="dimmed" lineClamp={3}>
        <RunReason {...props} />
      </Text>
      {props.run.output && (
        <Text size="xs" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
          {describeOutput(props.run)}
        </Text>
      )}
    </Stack>
  );
}
