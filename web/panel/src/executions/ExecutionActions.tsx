import { Awaited, type Execution } from "@dakik/client/workflow/v1/execution";
import type { Workflow } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { CancelDialog } from "./CancelDialog";
import { canRedrive, isOpen, waitToAnswer } from "./predict";
import { RedriveDialog } from "./RedriveDialog";
import { SignalDialog } from "./SignalDialog";
import { StartDialog } from "./StartDialog";

const { cancelExecution, redriveExecution, signalExecution, startExecution } = WorkflowService.method;
const dialogNames = ["approve", "reject", "redrive", "early", "again", "cancel"] as const;

type DialogName = (typeof dialogNames)[number];

/** The buttons that the role and the execution's status allow. Each opens a dialog that asks first. */
export function ExecutionActions({ execution, workflow }: { execution: Execution; workflow: Workflow }): ReactNode {
  const { t } = useTranslation("executions");
  const can = useCan();
  const [openDialog, setOpenDialog] = useState<DialogName>();

  const answerable = can(signalExecution) && isOpen(execution) && waitToAnswer(execution, workflow) !== undefined;
  const waiting = execution.awaiting === Awaited.SIGNAL;

  const offered: Record<DialogName, boolean> = {
    cancel: can(cancelExecution) && isOpen(execution),
    again: can(startExecution) && execution.endedAt !== undefined,
    early: answerable && !waiting,
    reject: answerable && waiting,
    approve: answerable && waiting,
    redrive: can(redriveExecution) && canRedrive(execution),
  };

  const dialog = { execution, workflow, onClose: () => setOpenDialog(undefined) };

  return (
    <>
      {dialogNames
        .filter((name) => offered[name])
        .map((name) => (
          <Button
            key={name}
            variant={name === "approve" || name === "redrive" ? "filled" : "default"}
            onClick={() => setOpenDialog(name)}
          >
            {t(`${name}.open`)}
          </Button>
        ))}

      {openDialog === "cancel" && <CancelDialog {...dialog} />}
      {openDialog === "again" && (
        <StartDialog name={execution.workflow} input={execution.input} onClose={dialog.onClose} />
      )}
      {(openDialog === "approve" || openDialog === "early") && <SignalDialog verdict="approve" {...dialog} />}
      {openDialog === "reject" && <SignalDialog verdict="reject" {...dialog} />}
      {openDialog === "redrive" && <RedriveDialog {...dialog} />}
    </>
  );
}
