import type { Duration } from "@bufbuild/protobuf/wkt";
import type { Targets } from "@dakik/client/automation/v1/targets";
import { t } from "i18next";
import { formatNumber } from "../shared/format";

export interface TargetResult {
  name: "drift" | "success" | "duplicates" | "latency";
  state: "met" | "missed" | "unmeasured";
  measured: string;
  goal: string;
}

/** Holds each of the four figures against its target. */
export function evaluateTargets(targets: Targets | undefined): TargetResult[] {
  return [
    evaluate("drift", milliseconds(targets?.driftMax), "under", 5000, formatMilliseconds),
    evaluate("success", targets?.successRate, "over", 0.99, formatShare),
    evaluate("duplicates", targets?.duplicateRate, "under", 0.001, formatShare),
    evaluate("latency", milliseconds(targets?.dispatchLatencyP95), "under", 200, formatMilliseconds),
  ];
}

function evaluate(
  name: TargetResult["name"],
  value: number | undefined,
  side: "under" | "over",
  limit: number,
  format: (value: number) => string,
): TargetResult {
  const goal = t(`overview:targets.${side}`, { limit: format(limit) });

  if (value === undefined) {
    return { name, goal, state: "unmeasured", measured: "–" };
  }

  const met = side === "under" ? value < limit : value > limit;

  return { name, goal, state: met ? "met" : "missed", measured: format(value) };
}

export function milliseconds(duration: Duration | undefined): number | undefined {
  // durationMs rounds to whole milliseconds, and a drift can be less than one.
  return duration && Number(duration.seconds) * 1000 + duration.nanos / 1e6;
}

export function formatMilliseconds(value: number): string {
  const [unit, size] = value < 1000 ? ["millisecond", 1] : value < 120_000 ? ["second", 1000] : ["minute", 60_000];

  return formatNumber(value / size, { style: "unit", unit, maximumFractionDigits: value / size < 10 ? 1 : 0 });
}

function formatShare(share: number): string {
  // Cut rather than rounded, so that one failure among many never reads as 100%.
  return formatNumber(share, { style: "percent", maximumFractionDigits: 2, roundingMode: "trunc" });
}
