import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Device } from "@dakik/client/automation/v1/device";
import { RunStatus } from "@dakik/client/automation/v1/run";
import { Alert, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Activities } from "../runs/Activities";

/** Shown before an address is replaced, if something is on or a hold's command is unanswered. */
export function OldControllerWarning({ device: { id, activities } }: { device: Device }): ReactNode {
  const { t } = useTranslation("devices");
  const queued = useHasHoldRun(id, RunStatus.QUEUED);
  const sent = useHasHoldRun(id, RunStatus.SENT);

  if (activities.length === 0 && !queued && !sent) {
    return null;
  }

  return (
    <Alert role="status" color="orange" icon={<TriangleAlert size={18} />} title={t("replace.running")}>
      <Stack gap="xs">
        <Text>{t("replace.runningHint")}</Text>
        {activities.length > 0 && <Activities activities={activities} brief />}
      </Stack>
    </Alert>
  );
}

function useHasHoldRun(deviceId: string, status: RunStatus): boolean {
  const { data } = useQuery(AutomationService.method.listRuns, { deviceId, status, pageSize: 1000 });

  return data?.runs.some((run) => run.holdId !== 0n) ?? false;
}
