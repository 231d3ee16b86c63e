import { type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { ForecastOutcome, type ForecastRun } from "@dakik/client/automation/v1/forecast";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatTime } from "../shared/format";
import { noLiveRefresh } from "../shared/queries";
import { StatusBadge } from "../shared/StatusBadge";

const horizonMs = 31 * 86_400_000;

/** Returns what the forecast says of a job's run at one of a device's next `times`, if they are within a month. */
export function useOutlook(
  deviceId: string,
  times: Timestamp[],
): (jobId: bigint, time: Timestamp) => ForecastRun | undefined {
  const last = Math.max(0, ...times.map(timestampMs).filter((time) => time < Date.now() + horizonMs));

  // A forecast covers every device that shares a limit, which is too much work for each live refresh.
  const { data } = useQuery(
    AutomationService.method.forecast,
    { deviceId, until: timestampFromMs(last + 1000), maxRuns: 1000 },
    { ...noLiveRefresh, refetchInterval: 20_000, enabled: last > 0 },
  );

  return (jobId, time) =>
    data?.runs.find(
      (run) => run.jobId === jobId && run.scheduledAt && timestampMs(run.scheduledAt) === timestampMs(time),
    );
}

interface Props {
  run?: ForecastRun;
  /** Whether a hold that is in force covers the time. That is known sooner than the forecast, and for every command. */
  held: boolean;
  timeZone?: string;
}

/** Says so if a coming run will not simply go at its time. */
export function OutlookBadge({ run, held, timeZone }: Props): ReactNode {
  const { t } = useTranslation("jobs");

  if (held || (run?.outcome === ForecastOutcome.HELD && run.holdId > 0n)) {
    return <StatusBadge tone="waiting">{t(held ? "state.HELD" : "outlook.held")}</StatusBadge>;
  }

  if (run?.outcome === ForecastOutcome.HELD) {
    return <StatusBadge tone="quiet">{t("outlook.skipped")}</StatusBadge>;
  }

  if (run?.outcome === ForecastOutcome.LOST) {
    return <StatusBadge tone="bad">{t("outlook.lost")}</StatusBadge>;
  }

  const time =
    run?.startsAt &&
    formatTime(run.startsAt, {
      dateStyle: undefined,
      timeStyle: undefined,
      weekday: "short",
      hour: "2-digit",
      minute: "2-digit",
      timeZone,
    });

  return (
    <>
      {run?.outcome === ForecastOutcome.DELAYED && (
        <StatusBadge tone="warning">{time ? t("outlook.waitsUntil", { time }) : t("outlook.waits")}</StatusBadge>
      )}
      {(["cutShort", "tight", "closedValves"] as const).map(
        (name) =>
          run?.[name] && (
            <Fragment key={name}>
              {" "}
              <StatusBadge tone="warning">{t(`outlook.${name}`)}</StatusBadge>
            </Fragment>
          ),
      )}
    </>
  );
}
