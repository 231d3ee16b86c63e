import type { Hold } from "@dakik/client/automation/v1/hold";
import { t } from "i18next";
import { formatTime } from "../shared/format";
import { labelText, sortedLabels } from "../shared/labels";

export const devicesShown = 5;

export function describeScope(hold: Hold): string {
  const scope = describeSelection(hold);
  const labels = sortedLabels(hold.deviceLabels).map(labelText).join(", ");

  // The limit of the hold's creator says nothing more of devices that are named.
  return labels && hold.deviceIds.length === 0 ? t("holds:within", { scope, labels }) : scope;
}

function describeSelection({ all, labels, deviceIds }: Hold): string {
  if (all) {
    return t("holds:scope.all");
  }

  const more = deviceIds.length - devicesShown;
  const names = [...sortedLabels(labels).map(labelText), ...deviceIds.slice(0, devicesShown)].join(", ");

  return more > 0 ? t("holds:andMore", { names, more }) : names;
}

export function describeEnd({ until }: Hold): string {
  return until ? t("holds:untilTime", { time: formatTime(until, { timeStyle: "short" }) }) : t("holds:end.released");
}

/** From when until when, in the browser's zone. */
export function describePeriod(hold: Hold): string {
  const [start, end] = [hold.startsAt, hold.until].map((time) => time && formatTime(time, { timeStyle: "short" }));

  return start ? `${start} – ${end ?? t("holds:end.released")}` : describeEnd(hold);
}
