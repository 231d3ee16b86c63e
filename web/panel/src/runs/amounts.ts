import type { Run } from "@dakik/client/automation/v1/run";
import { t } from "i18next";
import { formatDuration, formatNumber } from "../shared/format";

export function formatPercent(percent: number): string {
  return formatNumber(percent / 100, { style: "percent" });
}

/** As in "Planned for 30 mins, adjusted to 70%". Empty if no adjustment has changed the run. */
export function describeAdjustment({ adjustment }: Run): string {
  return adjustment?.planned
    ? t("runs:adjustedTo", { percent: formatPercent(adjustment.percent), planned: formatDuration(adjustment.planned) })
    : "";
}

/** What the device reported, as in "litres: 1,200". */
export function describeOutput({ output = {} }: Run): string {
  return Object.entries(output)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(
      ([name, value]) =>
        `${name}: ${typeof value === "number" ? formatNumber(value, { maximumFractionDigits: 20 }) : JSON.stringify(value)}`,
    )
    .join(" · ");
}
