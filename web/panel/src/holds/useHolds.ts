import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import type { Job } from "@dakik/client/automation/v1/job";
import { useCommandTypes } from "../commands/types";

type Command = Pick<Job, "deviceId" | "labels" | "commandType">;

interface Holds {
  inForce: Hold[];
  /** Those that would stop the job's command: now, or `at` a time to come. */
  blocking: (job: Command, at?: Timestamp) => Hold[];
}

export function useHolds(): Holds {
  const inForce = useQuery(AutomationService.method.listHolds, { pageSize: 1000 }).data?.holds ?? [];
  const { data: types } = useCommandTypes();

  function blocking(job: Command, at?: Timestamp): Hold[] {
    const stoppable = types?.some(({ name, safe }) => name === job.commandType && !safe);
    const lasts = ({ until }: Hold): boolean => !at || !until || timestampMs(at) < timestampMs(until);

    return stoppable ? inForce.filter((hold) => covers(hold, job) && lasts(hold)) : [];
  }

  return { inForce, blocking };
}

export function covers(hold: Hold, { deviceId, labels }: Omit<Command, "commandType">): boolean {
  return (
    (hold.deviceIds.length === 0 || hold.deviceIds.includes(deviceId)) &&
    Object.entries(hold.labels).every(([key, value]) => labels[key] === value)
  );
}
