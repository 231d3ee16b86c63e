import { createQueryOptions } from "@connectrpc/connect-query";
import { ErrorReason, reasonOf } from "@dakik/client";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run as Day } from "@dakik/client/notification/v1/run";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useCan } from "../shared/access";
import { transport } from "../shared/queries";

const { getRun } = NotificationService.method;

export type TodayQuery = UseQueryResult<Day | null, Error>;

/** Today's mail, for those who may read it; null until it has been prepared. */
export function useToday(): TodayQuery {
  const { queryKey, queryFn } = createQueryOptions(getRun, {}, { transport });

  return useQuery({
    queryKey: [...queryKey, "or null"],
    enabled: useCan()(getRun),
    queryFn: async (context) => {
      try {
        return (await queryFn({ ...context, queryKey })).run ?? null;
      } catch (error) {
        if (reasonOf(error) === ErrorReason.NOT_FOUND) {
          return null;
        }

        throw error;
      }
    },
  });
}
