import { callUnaryMethod } from "@connectrpc/connect-query";
import { ErrorReason, reasonOf } from "@dakik/client";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { transport } from "../../shared/queries";

/** A day's record, or null if it has none, which is no failure. */
export function useDay(date: string): UseQueryResult<Run | null, Error> {
  return useQuery({
    queryKey: ["mail-day", date],
    queryFn: async ({ signal }) => {
      try {
        const { run } = await callUnaryMethod(transport, NotificationService.method.getRun, { date }, { signal });

        return run ?? null;
      } catch (error) {
        if (reasonOf(error) === ErrorReason.NOT_FOUND) {
          return null;
        }

        throw error;
      }
    },
  });
}
