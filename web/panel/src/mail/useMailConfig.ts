import { useQuery } from "@connectrpc/connect-query";
import type { FailingDuty } from "@dakik/client/notification/v1/failing_duty";
import { type GetSettingsResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Readiness, Settings } from "@dakik/client/notification/v1/settings";
import type { UseQueryResult } from "@tanstack/react-query";
import { useCan } from "../shared/access";

const { getSettings } = NotificationService.method;

export interface MailConfig {
  settings: Settings;
  readiness: Readiness;
  failingDuties: FailingDuty[];
}

/** The settings, and how the daily mail is doing. For a role that may not read them, the data never comes. */
export function useMailConfig(): UseQueryResult<MailConfig, Error> {
  const can = useCan();

  return useQuery(getSettings, {}, { enabled: can(getSettings), select: asMailConfig });
}

// The server always sets both messages.
function asMailConfig(response: GetSettingsResponse): MailConfig {
  return response as MailConfig;
}
