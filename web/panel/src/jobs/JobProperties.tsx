import { durationMs } from "@bufbuild/protobuf/wkt";
import { Backlog, type Job, ScheduleType } from "@dakik/client/automation/v1/job";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { useCommandTypes } from "../commands/types";
import { Expression } from "../schedule/Expression";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { formatDuration } from "../shared/format";
import { locationText } from "../shared/location";
import { DeviceLink } from "../shared/resourceLinks";
import { Time } from "../shared/Time";
import { browserZone, supportedZone } from "../shared/timeZone";
import { ScheduleText } from "./ScheduleText";

export function JobProperties({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation("jobs");
  const type = useCommandTypes().data?.find(({ name }) => name === job.commandType);

  const zone = supportedZone(job.timezone);
  const lateness = job.maxLateness ?? type?.maxLateness;
  const { delays = [], nonRetryableCodes = [] } = job.retry ?? {};

  return (
    <DescriptionList>
      <DescriptionItem label={t("device")}>
        <DeviceLink id={job.deviceId} />
      </DescriptionItem>
      <DescriptionItem label={t("command")}>
        <CommandText of={job} />
      </DescriptionItem>
      <DescriptionItem label={t("schedule")}>
        <ScheduleText job={job} />
      </DescriptionItem>
      <DescriptionItem label={t("expression")}>
        <Expression text={job.scheduleExpr} />
      </DescriptionItem>
      <DescriptionItem label={t("timezone")}>
        {job.timezoneFromDevice ? t("zoneOfDevice", { zone: job.timezone }) : job.timezone}
      </DescriptionItem>
      {job.scheduleType === ScheduleType.SUN && (
        <DescriptionItem label={t("location")}>{locationText(job.location) || t("whereDeviceIs")}</DescriptionItem>
      )}

      {(["validFrom", "validTo"] as const).map(
        (end) =>
          job[end] && (
            <DescriptionItem key={end} label={t(end)}>
              <Time value={job[end]} timeZone={zone} /> {zone !== browserZone && `(${zone})`}
            </DescriptionItem>
          ),
      )}

      <DescriptionItem label={t("delays")}>
        {delays.map((delay) => formatDuration(delay)).join(", ") || t("noRetries")}
      </DescriptionItem>
      {nonRetryableCodes.length > 0 && (
        <DescriptionItem label={t("codes")}>{nonRetryableCodes.join(", ")}</DescriptionItem>
      )}
      <DescriptionItem label={t("ackTimeout")}>{job.ackTimeout && formatDuration(job.ackTimeout)}</DescriptionItem>
      <DescriptionItem label={t("maxLateness")}>
        {lateness && durationMs(lateness) > 0 ? formatDuration(lateness) : lateness || type ? t("noLimit") : "–"}
      </DescriptionItem>
      <DescriptionItem label={t("backlog")}>
        {t(job.backlog === Backlog.KEEP_ALL ? "keep.KEEP_ALL" : "keep.KEEP_LATEST")}
      </DescriptionItem>
      <DescriptionItem label={t("priority")}>{job.priority}</DescriptionItem>
      <DescriptionItem label={t("updated")}>
        <Time value={job.updatedAt} />
      </DescriptionItem>
    </DescriptionList>
  );
}
