import { useQuery } from "@connectrpc/connect-query";
import type { Execution } from "@dakik/client/workflow/v1/execution";
import type { Workflow } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Alert } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";

export interface DialogProps {
  execution: Execution;
  workflow: Workflow;
  onClose: () => void;
}

interface Guard {
  /** The execution as it was when the dialog opened. */
  snapshot: Execution;
  unchanged: boolean;
  warning: ReactNode;
}

/**
 * Notices that somebody else acted while a dialog was open. The same call would then do something other than the
 * dialog says: a redrive of a stuck undo would start the steps again, and an approval would be kept for a later wait.
 */
export function useStaleGuard(execution: Execution, { anyStep = false } = {}): Guard {
  const { t } = useTranslation("executions");
  const [snapshot] = useState(execution);

  // This asks afresh on opening, even while live refresh is paused.
  const now = useQuery(WorkflowService.method.getExecution, { id: snapshot.id }).data?.execution ?? snapshot;
  const unchanged =
    now.status === snapshot.status && now.redrives === snapshot.redrives && (anyStep || now.step === snapshot.step);

  const warning = !unchanged && (
    <Alert color="yellow" icon={<TriangleAlert size={18} />}>
      {t("movedOn")}
    </Alert>
  );

  return { snapshot, unchanged, warning };
}
