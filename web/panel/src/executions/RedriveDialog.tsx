import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Execution, ExecutionStatus, StepStatus } from "@dakik/client/workflow/v1/execution";
import type { Workflow } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Radio, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { formatDuration } from "../shared/format";
import { Consequences } from "../workflow-definition/ActionSummary";
import { earlierUndos, redrivePosition } from "./outlook";
import { UnknownOutcomes } from "./Situation";
import { type DialogProps, useUnchanged } from "./useUnchanged";

export function RedriveDialog({ execution, workflow, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("executions");
  const { seen, unchanged, warning } = useUnchanged(execution);
  const [skipUndo, setSkipUndo] = useState(false);

  const stuck = seen.status === ExecutionStatus.COMPENSATION_FAILED;
  const undos = [
    ...workflow.steps.filter(({ name }) => name === seen.step && !skipUndo),
    ...earlierUndos(seen, workflow),
  ];

  return (
    <ConfirmDialog
      method={WorkflowService.method.redriveExecution}
      request={{ id: seen.id, skipUndo }}
      check={() => unchanged}
      title={t("redrive.title", { id: String(seen.id) })}
      confirm={t(!stuck ? "redrive.confirm" : skipUndo ? "redrive.confirmSkip" : "redrive.confirmUndo")}
      done={t("redrive.done")}
      danger={skipUndo}
      size="lg"
      onClose={onClose}
    >
      {stuck ? (
        <>
          <Radio.Group
            label={t("redrive.stuck", { step: seen.step })}
            value={skipUndo ? "skip" : "again"}
            onChange={(value) => setSkipUndo(value === "skip")}
          >
            <Stack gap="sm" mt="xs">
              <Radio value="again" label={t("redrive.again")} description={t("redrive.againHint")} />
              <Radio value="skip" label={t("redrive.skip")} description={t("redrive.skipHint")} />
            </Stack>
          </Radio.Group>

          <Consequences title={t("undone")} steps={undos} undo />
          <Text c="dimmed">{t("redrive.noForward")}</Text>
        </>
      ) : (
        <Forward execution={seen} workflow={workflow} />
      )}

      {warning}
    </ConfirmDialog>
  );
}

function Forward({ execution, workflow }: { execution: Execution; workflow: Workflow }): ReactNode {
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
      <Consequences title={t("redrive.steps")} steps={workflow.steps.slice(position)} />

      {kept.length > 0 && (
        <Text c="dimmed">
          {t("redrive.kept", { steps: kept.map(({ name }) => name).join(", ") })}{" "}
          {saved >= 1000 && t("redrive.saved", { duration: formatDuration(saved, 2) })}
        </Text>
      )}
    </>
  );
}
