import { useQuery } from "@connectrpc/connect-query";
import type { FailingDuty } from "@dakik/client/notification/v1/failing_duty";
import { type GetSettingsResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Readiness, Settings } from "@dakik/client/notification/v1/settings";
import type { UseQueryResult } from "@tanstack/react-query";
import { useMay } from "../shared/access";

const { getSettings } = NotificationService.method;

export interface Setup {
  settings: Settings;
  readiness: Readiness;
  failingDuties: FailingDuty[];
}

/** The settings, and how the daily mail is doing. For a role that may not read them, the data never comes. */
export function useSetup(): UseQueryResult<Setup, Error> {
  const may = useMay();

  return useQuery(getSettings, {}, { enabled: may(getSettings), select: asSetup });
}

// The server always sets both messages.
function asSetup(response: GetSettingsResponse): Setup {
  return response as Setup;
}
