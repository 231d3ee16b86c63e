import { Awaited, type Execution } from "@dakik/client/workflow/v1/execution";
import type { Workflow } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useMay } from "../shared/access";
import { CancelDialog } from "./CancelDialog";
import { canRedrive, isOpen, waitToAnswer } from "./outlook";
import { RedriveDialog } from "./RedriveDialog";
import { SignalDialog } from "./SignalDialog";
import { StartDialog } from "./StartDialog";

const { cancelExecution, redriveExecution, signalExecution, startExecution } = WorkflowService.method;
const acts = ["approve", "reject", "redrive", "early", "again", "cancel"] as const;

type Act = (typeof acts)[number];

/** The buttons that the role and the execution's status allow. Each opens a dialog that asks first. */
export function Actions({ execution, workflow }: { execution: Execution; workflow: Workflow }): ReactNode {
  const { t } = useTranslation("executions");
  const may = useMay();
  const [asking, setAsking] = useState<Act>();

  const answerable = may(signalExecution) && isOpen(execution) && waitToAnswer(execution, workflow) !== undefined;
  const waiting = execution.awaiting === Awaited.SIGNAL;

  const offered: Record<Act, boolean> = {
    cancel: may(cancelExecution) && isOpen(execution),
    again: may(startExecution) && execution.endedAt !== undefined,
    early: answerable && !waiting,
    reject: answerable && waiting,
    approve: answerable && waiting,
    redrive: may(redriveExecution) && canRedrive(execution),
  };

  const dialog = { execution, workflow, onClose: () => setAsking(undefined) };

  return (
    <>
      {acts
        .filter((act) => offered[act])
        .map((act) => (
          <Button
            key={act}
            variant={act === "approve" || act === "redrive" ? "filled" : "default"}
            onClick={() => setAsking(act)}
          >
            {t(`${act}.open`)}
          </Button>
        ))}

      {asking === "cancel" && <CancelDialog {...dialog} />}
      {asking === "again" && <StartDialog name={execution.workflow} input={execution.input} onClose={dialog.onClose} />}
      {(asking === "approve" || asking === "early") && <SignalDialog verdict="approve" {...dialog} />}
      {asking === "reject" && <SignalDialog verdict="reject" {...dialog} />}
      {asking === "redrive" && <RedriveDialog {...dialog} />}
    </>
  );
}
