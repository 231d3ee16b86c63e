import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { RunStatus } from "@dakik/client/automation/v1/run";

/** Whether the device has yet to acknowledge a hold's command. It may then be on with no activity on record. */
export function useHasOpenHoldRun(deviceId: string): boolean {
  const queued = useHasHoldRun(deviceId, RunStatus.QUEUED);
  const sent = useHasHoldRun(deviceId, RunStatus.SENT);

  return queued || sent;
}

function useHasHoldRun(deviceId: string, status: RunStatus): boolean {
  const { data } = useQuery(AutomationService.method.listRuns, { deviceId, status, pageSize: 1000 });

  return data?.runs.some((run) => run.holdId !== 0n) ?? false;
}
