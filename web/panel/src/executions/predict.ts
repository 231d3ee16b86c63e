// Predicts what an operator's action would do, so that a dialog can say so first. The server alone decides what happens.

import { Awaited, type Execution, ExecutionStatus, StepStatus } from "@dakik/client/workflow/v1/execution";
import type { Step, Workflow } from "@dakik/client/workflow/v1/workflow";
import { signalOf } from "../workflow-definition/definition";

/** Whether it can be cancelled, or take a signal. */
export function isOpen({ status, cancelRequested }: Execution): boolean {
  return (status === ExecutionStatus.RUNNING || status === ExecutionStatus.HELD) && !cancelRequested;
}

export function canRedrive({ status }: Execution): boolean {
  return [ExecutionStatus.HELD, ExecutionStatus.FAILED, ExecutionStatus.COMPENSATION_FAILED].includes(status);
}

export function stepsAfter(execution: Execution, workflow: Workflow): Step[] {
  return workflow.steps.slice(positionOf(execution) + 1);
}

/** The wait that a signal would answer: the present one, or else the next that has no signal kept for it. */
export function waitToAnswer(execution: Execution, workflow: Workflow): Step | undefined {
  const rest = workflow.steps.slice(positionOf(execution));

  if (execution.awaiting === Awaited.SIGNAL) {
    return rest[0];
  }

  return rest.find((step) => signalOf(step) && !execution.pendingSignals.includes(signalOf(step) ?? ""));
}

/** The steps before the present one that have something to undo, in the order of their undo. */
export function earlierUndos(execution: Execution, workflow: Workflow): Step[] {
  return workflow.steps
    .slice(0, positionOf(execution))
    .filter((step, index) => step.compensate && execution.steps[index]?.status === StepStatus.SUCCEEDED)
    .reverse();
}

/** Where a redrive starts: at the failed step, or the earliest that was undone. A skipped undo counts for a command. */
export function redrivePosition(execution: Execution, workflow: Workflow): number {
  const undone = execution.steps.findIndex(
    ({ status }, index) =>
      status === StepStatus.UNDONE ||
      (status === StepStatus.UNDO_SKIPPED && workflow.steps[index]?.action.case === "command"),
  );

  return undone >= 0 ? undone : positionOf(execution);
}

// An execution whose `repeat_while` failed is past its last step.
function positionOf({ steps, step }: Execution): number {
  const position = steps.findIndex(({ name }) => name === step);

  return position >= 0 ? position : steps.length;
}
