import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { createQueryOptions, useQuery } from "@connectrpc/connect-query";
import { ErrorReason, reasonOf } from "@dakik/client";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Targets } from "@dakik/client/automation/v1/targets";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run as Day } from "@dakik/client/notification/v1/run";
import { ExecutionStatus } from "@dakik/client/workflow/v1/execution";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { keepPreviousData, type UseQueryResult, useQuery as usePlainQuery } from "@tanstack/react-query";
import { useCan } from "../shared/access";
import { noLiveRefresh, transport } from "../shared/queries";

const { listRuns, listHolds } = AutomationService.method;
const { listExecutions } = WorkflowService.method;
const { getRun } = NotificationService.method;

export const runningChecked = 1000;

const pageSize = 100;
const searchEveryMilliseconds = 15_000;

type QueryResult<Method extends DescMethodUnary> = UseQueryResult<MessageShape<Method["output"]>, Error>;

export interface OverviewQueries {
  unknownRuns: QueryResult<typeof listRuns>;
  holds: QueryResult<typeof listHolds>;
  stuck: QueryResult<typeof listExecutions>;
  held: QueryResult<typeof listExecutions>;
  failed: QueryResult<typeof listExecutions>;
  running: QueryResult<typeof listExecutions>;
  today: UseQueryResult<Day | null, Error>;
}

/**
 * Reads what may need attention, besides the status that was read at `readAt`.
 *
 * No index finds failed runs, or failed or running executions, so the server may search a whole table for them. Those
 * lists stay out of the live refresh. Runs are read again when the status counts another failure, which is seldom
 * whenever the search is long; executions at every fifth refresh.
 */
export function useOverviewQueries(targets: Targets | undefined, readAt: number): OverviewQueries {
  const can = useCan();
  const failures = (targets?.runsFaulted ?? 0n) + (targets?.runsWithdrawn ?? 0n);
  const period = String(Math.floor(readAt / searchEveryMilliseconds));
  const runs = can(listRuns) && failures > 0n;
  const enabled = can(listExecutions);

  return {
    unknownRuns: useRevisionQuery(
      listRuns,
      { outcomeUnknownOnly: true, pageSize },
      runs,
      `${failures} ${targets?.since?.seconds}`,
    ),
    holds: useQuery(listHolds, { pageSize, excludeUpcoming: true }, { enabled: can(listHolds) }),
    stuck: useQuery(listExecutions, { status: ExecutionStatus.COMPENSATION_FAILED, pageSize }, { enabled }),
    held: useQuery(listExecutions, { status: ExecutionStatus.HELD, pageSize }, { enabled }),
    failed: useRevisionQuery(listExecutions, { status: ExecutionStatus.FAILED, pageSize }, enabled, period),
    running: useRevisionQuery(
      listExecutions,
      { status: ExecutionStatus.RUNNING, pageSize: runningChecked },
      enabled,
      period,
    ),
    today: useToday(can(getRun)),
  };
}

/** A query that is made again when its revision changes, and otherwise only while it fails. */
function useRevisionQuery<Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  request: MessageInitShape<Input>,
  enabled: boolean,
  revision: string,
): UseQueryResult<MessageShape<Output>, Error> {
  const { queryKey, queryFn, structuralSharing } = createQueryOptions(method, request, { transport });

  return usePlainQuery({
    ...noLiveRefresh,
    queryKey: [...queryKey, revision],
    queryFn: (context) => queryFn({ ...context, queryKey }),
    structuralSharing,
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: ({ state }) => state.errorUpdatedAt > state.dataUpdatedAt && searchEveryMilliseconds,
  });
}

/** Today's mail; null until it has been prepared. */
function useToday(enabled: boolean): UseQueryResult<Day | null, Error> {
  const { queryKey, queryFn } = createQueryOptions(getRun, {}, { transport });

  return usePlainQuery({
    queryKey: [...queryKey, "or null"],
    enabled,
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
