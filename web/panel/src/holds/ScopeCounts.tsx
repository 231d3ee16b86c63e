import { useQuery } from "@connectrpc/connect-query";
import { violationsOf } from "@dakik/client";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import { Alert } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { explainError } from "../shared/errors";
import { noLiveRefresh } from "../shared/queries";

const { createHold, listJobs } = AutomationService.method;
const jobsCounted = 100;

type HoldTarget = Pick<Hold, "all" | "deviceIds" | "labels" | "commandType" | "commandPayload">;

/** How many devices a hold's command would go to, by the server's own count. */
export function CommandedDeviceCount({ hold }: { hold: HoldTarget }): ReactNode {
  const { t } = useTranslation("holds");
  const request = { hold: { ...hold, reason: "-" }, validateOnly: true };
  const { data, error } = useQuery(createHold, request, useDebouncedOptions(request));

  return (
    <Count
      count={data?.commandedDeviceCount}
      error={error}
      format={(count) => t("commanded", { count })}
      none={t("noDevice")}
    />
  );
}

/** How many jobs have the labels: a hold on a mistyped one would be accepted, and hold nothing. */
export function CoveredJobCount({ labels }: Pick<Hold, "labels">): ReactNode {
  const { t } = useTranslation("holds");
  const request = { labels, pageSize: jobsCounted };
  const { data, error } = useQuery(listJobs, request, useDebouncedOptions(request));
  const format = (count: number): string =>
    data?.nextPageToken ? t("coveredMany", { count }) : t("covered", { count });

  return <Count count={data?.jobs.length} error={error} format={format} none={t("noJob")} />;
}

// A query waits until typing pauses, and never shows the count for an earlier request.
function useDebouncedOptions(request: object): typeof noLiveRefresh & { enabled: boolean; gcTime: number } {
  const typed = JSON.stringify(request);
  const [debounced] = useDebouncedValue(typed, 200);

  return { ...noLiveRefresh, enabled: typed === debounced, gcTime: 0 };
}

interface CountProps {
  count: number | undefined;
  error: Error | null;
  format: (count: number) => string;
  none: string;
}

function Count({ count, error, format, none }: CountProps): ReactNode {
  const { t } = useTranslation("holds");
  const failure = error && (violationsOf(error).length > 0 ? t("incomplete") : explainError(error));

  return (
    <Alert role="status" py="xs" color={count === 0 || error ? "yellow" : "gray"} fw={600}>
      {failure || (count === undefined ? t("counting") : count === 0 ? none : format(count))}
    </Alert>
  );
}
