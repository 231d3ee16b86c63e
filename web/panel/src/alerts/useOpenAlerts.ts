import { useQuery } from "@connectrpc/connect-query";
import { AdminService, type ListAlertsResponse } from "@dakik/client/admin/v1/admin_service";
import { AlertSeverity } from "@dakik/client/admin/v1/alert";
import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { useCan } from "../shared/access";
import { useApiLanguage } from "../shared/language";

const { listAlerts } = AdminService.method;

/** The first page of the open alerts, critical first. The navigation, the banner and the overview share the one call. */
export function useOpenAlerts(): UseQueryResult<ListAlertsResponse, Error> {
  const language = useApiLanguage();

  return useQuery(listAlerts, { language }, { enabled: useCan()(listAlerts), placeholderData: keepPreviousData });
}

export function countText({ alerts, nextPageToken }: ListAlertsResponse): string {
  return alerts.length + (nextPageToken ? "+" : "");
}

export function worstColor({ alerts }: ListAlertsResponse): string {
  return alerts[0]?.severity === AlertSeverity.CRITICAL ? "red" : "orange";
}
