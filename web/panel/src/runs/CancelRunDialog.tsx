import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { QueryState } from "../shared/QueryState";

const { cancelRun, getRun } = AutomationService.method;

export function CancelRunDialog({ id, done, onClose }: { id: bigint; done?: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation("runs");
  const query = useQuery(getRun, { id });

  return (
    <ConfirmDialog
      method={cancelRun}
      request={{ id }}
      title={t("cancel.title")}
      confirm={t("cancel.confirm")}
      done={done}
      disabled={!query.data}
      danger
      onClose={onClose}
    >
      <QueryState query={query}>
        {({ run }) =>
          run && (
            <>
              <Text>
                {run.deviceId} · <CommandText of={run} />
              </Text>
              <Text>{t(run.status === RunStatus.QUEUED ? "cancel.queued" : "cancel.sent")}</Text>
              {run.holdId > 0n && <Text fw={600}>{t("cancel.ofHold")}</Text>}
            </>
          )
        }
      </QueryState>
    </ConfirmDialog>
  );
}
