import { Awaited } from "@dakik/client/workflow/v1/execution";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { StepList } from "../workflow-definition/ActionSummary";
import { stepNamed } from "../workflow-definition/definition";
import { earlierUndos } from "./predict";
import type { DialogProps } from "./useStaleGuard";

/** It follows the execution, whose list of things to undo grows while the dialog is open. */
export function CancelDialog({ execution, workflow, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("executions");
  const { id, awaiting, attempt } = execution;

  const current = stepNamed(workflow, execution.step);
  const outcomeUnknown = execution.steps.some((step) => step.name === execution.step && step.outcomeUnknown);
  const currentUndo = current?.compensate && (attempt > 0 || outcomeUnknown) ? [current] : [];
  const undos = [...currentUndo, ...earlierUndos(execution, workflow)];

  return (
    <ConfirmDialog
      method={WorkflowService.method.cancelExecution}
      request={{ id }}
      title={t("cancel.title", { id: String(id) })}
      confirm={t(undos.length > 0 ? "cancel.confirmWithUndo" : "cancel.confirm")}
      done={t("cancel.done")}
      danger
      size="lg"
      onClose={onClose}
    >
      <Text>{t("cancel.effect")}</Text>
      {(awaiting === Awaited.RESULT || awaiting === Awaited.DEVICE) && <Text>{t("cancel.inFlight")}</Text>}

      {undos.length > 0 ? <StepList title={t("undone")} steps={undos} undo /> : <Text>{t("cancel.nothing")}</Text>}
      {currentUndo.length > 0 && <Text c="dimmed">{t("cancel.perhaps", { step: execution.step })}</Text>}
    </ConfirmDialog>
  );
}
