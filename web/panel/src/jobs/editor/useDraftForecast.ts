import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { ForecastSummary } from "@dakik/client/automation/v1/forecast";
import type { Job } from "@dakik/client/automation/v1/job";
import { useMemo } from "react";
import { noLiveRefresh } from "../../shared/queries";

const dayMs = 86_400_000;

export interface DraftForecast {
  pending: boolean;
  failed: boolean;
  summary?: ForecastSummary;
}

/** The week in which a job that has yet to be saved would next run, which may be next season. */
export function useDraftForecast(job: Job | undefined): DraftForecast {
  const request = useMemo(() => {
    const eve = job?.nextRunAt ? timestampMs(job.nextRunAt) - dayMs : 0;

    return { jobs: job ? [job] : [], from: eve > Date.now() ? timestampFromMs(eve) : undefined, maxRuns: 1 };
  }, [job]);

  const { data, isLoading, isError } = useQuery(AutomationService.method.forecast, request, {
    ...noLiveRefresh,
    gcTime: 0,
    // The dialog waits for the first answer, and must not close for another.
    staleTime: "static",
    enabled: job?.nextRunAt !== undefined,
  });

  return { pending: isLoading, failed: isError, summary: data?.summary };
}
