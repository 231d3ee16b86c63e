import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Execution, ExecutionStatus, StepStatus } from "@dakik/client/workflow/v1/execution";
import type { Workflow } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Radio, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { formatDuration } from "../shared/format";
import { StepList } from "../workflow-definition/ActionSummary";
import { UnknownOutcomes } from "./ExecutionAlerts";
import { earlierUndos, redrivePosition } from "./predict";
import { type DialogProps, useStaleGuard } from "./useStaleGuard";

export function RedriveDialog({ execution, workflow, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("executions");
  const { snapshot, unchanged, warning } = useStaleGuard(execution);
  const [skipUndo, setSkipUndo] = useState(false);

  const stuck = snapshot.status === ExecutionStatus.COMPENSATION_FAILED;
  const undos = [
    ...workflow.steps.filter(({ name }) => name === snapshot.step && !skipUndo),
    ...earlierUndos(snapshot, workflow),
  ];

  return (
    <ConfirmDialog
      method={WorkflowService.method.redriveExecution}
      request={{ id: snapshot.id, skipUndo }}
      validate={() => unchanged}
      title={t("redrive.title", { id: String(snapshot.id) })}
      confirm={t(!stuck ? "redrive.confirm" : skipUndo ? "redrive.confirmSkip" : "redrive.confirmUndo")}
      done={t("redrive.done")}
      danger={skipUndo}
      size="lg"
      onClose={onClose}
    >
      {stuck ? (
        <>
          <Radio.Group
            label={t("redrive.stuck", { step: snapshot.step })}
            value={skipUndo ? "skip" : "again"}
            onChange={(value) => setSkipUndo(value === "skip")}
          >
            <Stack gap="sm" mt="xs">
              <Radio value="again" label={t("redrive.again")} description={t("redrive.againHint")} />
              <Radio value="skip" label={t("redrive.skip")} description={t("redrive.skipHint")} />
            </Stack>
          </Radio.Group>

          <StepList title={t("undone")} steps={undos} undo />
          <Text c="dimmed">{t("redrive.noForward")}</Text>
        </>
      ) : (
        <RedrivePreview execution={snapshot} workflow={workflow} />
      )}

      {warning}
    </ConfirmDialog>
  );
}

function RedrivePreview({ execution, workflow }: { execution: Execution; workflow: Workflow }): ReactNode {
  const { t } = useTranslation("executions");
  const position = redrivePosition(execution, workflow);
  const kept = execution.steps.slice(0, position).filter(({ status }) => status !== StepStatus.SKIPPED);
  const saved = execution.reusableWork ? durationMs(execution.reusableWork) : 0;

  return (
    <>
      <Text>
        {t(execution.status === ExecutionStatus.HELD ? "redrive.held" : "redrive.failed")}{" "}
        {t("redrive.same", { version: execution.version })}
      </Text>

      <UnknownOutcomes execution={execution} />
      <StepList title={t("redrive.steps")} steps={workflow.steps.slice(position)} />

      {kept.length > 0 && (
        <Text c="dimmed">
          {t("redrive.kept", { steps: kept.map(({ name }) => name).join(", ") })}{" "}
          {saved >= 1000 && t("redrive.saved", { duration: formatDuration(saved, 2) })}
        </Text>
      )}
    </>
  );
}
