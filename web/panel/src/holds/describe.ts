import type { Hold } from "@dakik/client/automation/v1/hold";
import { t } from "i18next";
import { formatTime } from "../shared/format";
import { labelText, sortedLabels } from "../shared/labels";

export const devicesShown = 5;

export function describeScope({ all, labels, deviceIds }: Hold): string {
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
