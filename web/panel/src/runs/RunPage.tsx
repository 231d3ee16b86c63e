import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { AttemptOutcome, type Run, RunStatus, TriggerType } from "@dakik/client/automation/v1/run";
import { Alert, Button, Code, Stack, Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { useCan } from "../shared/access";
import { Card } from "../shared/Card";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { formatDuration } from "../shared/format";
import { parseId } from "../shared/id";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { DeviceLink, HoldLink, JobLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import { Attempts } from "./Attempts";
import { describeOutput, formatPercent } from "./amounts";
import { CancelRunDialog } from "./CancelRunDialog";
import { RunBadge, stateOf } from "./RunBadge";
import { RunReason } from "./RunReason";

const { cancelRun, getRun } = AutomationService.method;

export function RunPage(): ReactNode {
  const { t } = useTranslation("runs");
  const { id } = useParams({ from: "/shell/runs/$id" });
  const can = useCan();
  const query = useQuery(getRun, { id: parseId(id) });
  const [cancelling, setCancelling] = useState(false);

  const run = query.data?.run;
  const open = run && ["QUEUED", "RETRYING", "SENT"].includes(stateOf(run));

  return (
    <>
      <PageHeader
        title={t("numbered", { id })}
        badge={run && <RunBadge run={run} />}
        description={
          run && (
            <Text style={{ overflowWrap: "anywhere" }}>
              <RunReason run={run} />
            </Text>
          )
        }
        above={
          <TextLink to="/runs" fz="sm">
            {t("title")}
          </TextLink>
        }
      >
        {open && can(cancelRun) && (
          <Button variant="default" onClick={() => setCancelling(true)}>
            {t("cancel.open")}
          </Button>
        )}
      </PageHeader>

      <QueryState query={query}>{({ run, jobName }) => run && <Details run={run} name={jobName} />}</QueryState>

      {cancelling && run && <CancelRunDialog id={run.id} onClose={() => setCancelling(false)} />}
    </>
  );
}

function Details({ run, name }: { run: Run; name: string }): ReactNode {
  const { t } = useTranslation("runs");
  const doneLate = run.attempts.some(({ lateResult }) => lateResult?.outcome === AttemptOutcome.SUCCEEDED);
  const notice = doneLate ? "doneLate" : "unknown";

  return (
    <Stack>
      {(run.outcomeUnknown || (doneLate && run.status === RunStatus.FAILED)) && (
        <Alert color="orange" icon={<TriangleAlert size={18} />} title={t(`${notice}.title`)}>
          {t(`${notice}.hint`)}
        </Alert>
      )}

      <Card title={t("command")}>
        <DescriptionList>
          <DescriptionItem label={t("device")}>
            <DeviceLink id={run.deviceId} />
          </DescriptionItem>
          <DescriptionItem label={t("command")}>
            <CommandText of={run} />
          </DescriptionItem>
          {run.adjustment && (
            <>
              <DescriptionItem label={t("planned")}>{formatDuration(run.adjustment.planned ?? 0)}</DescriptionItem>
              <DescriptionItem label={t("adjusted")}>
                {formatDuration(run.adjustment.adjusted ?? 0)} ({formatPercent(run.adjustment.percent)})
              </DescriptionItem>
            </>
          )}
          {run.output && (
            <DescriptionItem label={t("output")}>
              <span style={{ overflowWrap: "anywhere" }}>{describeOutput(run) || "–"}</span>
            </DescriptionItem>
          )}
          <DescriptionItem label={t("job")}>
            <JobLink job={{ id: run.jobId, name }} />
          </DescriptionItem>
          {run.holdId > 0n && (
            <DescriptionItem label={t("hold")}>
              <HoldLink id={run.holdId} />
            </DescriptionItem>
          )}
          <DescriptionItem label={t("due")}>
            <Time value={run.scheduledAt} />
          </DescriptionItem>
          <DescriptionItem label={t("origin")}>
            {t(run.origin === TriggerType.MANUAL ? "manual" : "scheduled")}
          </DescriptionItem>
          <DescriptionItem label={t("priority")}>{run.priority}</DescriptionItem>
          <DescriptionItem label={t("key")}>
            <Code>{run.idempotencyKey}</Code>
          </DescriptionItem>
          <DescriptionItem label={t("trace")}>
            <Code>{run.traceId}</Code>
          </DescriptionItem>

          {["CANCELLED", "SUPERSEDED", "OUTSIDE_WINDOW", "EXPIRED", "MISSED"].includes(stateOf(run)) && (
            <DescriptionItem label={t("serverNote")}>
              <span lang="en">{run.errorMessage}</span>
            </DescriptionItem>
          )}
        </DescriptionList>
      </Card>

      <Card title={t("attempts")}>
        <Attempts run={run} />
      </Card>
    </Stack>
  );
}
