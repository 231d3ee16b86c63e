import { create } from "@bufbuild/protobuf";
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import { type Limit, LimitSchema } from "@dakik/client/automation/v1/limit";
import { type Label, labelText, parseSelector, sortedLabels } from "../shared/labels";

export const groupings = ["label", "device", "together"] as const;

/** A limit as its form has it. Numbers are plain text, since Mantine's input makes 15 of "1,5". */
export interface LimitDraft {
  name: string;
  grouping: (typeof groupings)[number];
  groupBy: string;
  maxActive: string;
  /** In seconds. */
  minStartGap: string;
  commandType: string;
  labels: string;
}

/** The fields that the form sets, as an update's mask names them. */
export const editedPaths = ["name", "labels", "group_by", "per_device", "command_type", "max_active", "min_start_gap"];

export const emptyDraft: LimitDraft = {
  name: "",
  grouping: "label",
  groupBy: "",
  maxActive: "",
  minStartGap: "",
  commandType: "",
  labels: "",
};

export const examples = {
  well: { grouping: "label", maxActive: "2", minStartGap: "", commandType: "PUMP_START" },
  zones: { grouping: "device", maxActive: "1", minStartGap: "", commandType: "VALVE_OPEN" },
  gap: { grouping: "together", maxActive: "", minStartGap: "10", commandType: "PUMP_START" },
} satisfies Record<string, Partial<LimitDraft>>;

export function groupingOf({ perDevice, groupBy }: Limit): LimitDraft["grouping"] {
  return perDevice ? "device" : groupBy ? "label" : "together";
}

export function draftOf(limit: Limit): LimitDraft {
  return {
    name: limit.name,
    grouping: groupingOf(limit),
    groupBy: limit.groupBy,
    maxActive: String(limit.maxActive || ""),
    minStartGap: String((limit.minStartGap && durationMs(limit.minStartGap) / 1000) || ""),
    commandType: limit.commandType,
    labels: sortedLabels(limit.labels)
      .map((label) => labelText(label).replace(/[,;]/g, "\\$&"))
      .join(", "),
  };
}

/** Zero if it is empty, and undefined if it is no whole number. */
function countIn(text: string): number | undefined {
  return /^\d{0,9}$/.test(text.trim()) ? Number(text) : undefined;
}

/** The same for seconds, which may have a decimal point or comma. */
function millisecondsIn(text: string): number | undefined {
  return /^\d{0,9}([.,]\d{1,3})?$/.test(text.trim()) ? Math.round(Number(text.replace(",", ".")) * 1000) : undefined;
}

/** Labels that were not touched stay as the `original` has them, since not every label survives being written out. */
export function limitOf(draft: LimitDraft, known: Label[], original?: Limit): Limit {
  const gap = millisecondsIn(draft.minStartGap) ?? 0;

  return create(LimitSchema, {
    id: original?.id,
    name: draft.name.trim(),
    labels:
      original && draft.labels === draftOf(original).labels ? original.labels : parseSelector(draft.labels, known),
    groupBy: draft.grouping === "label" ? draft.groupBy.trim() : "",
    perDevice: draft.grouping === "device",
    commandType: draft.commandType,
    maxActive: countIn(draft.maxActive) ?? 0,
    minStartGap: gap > 0 ? durationFromMs(gap) : undefined,
  });
}

type Fault = "groupByMissing" | "notWhole" | "notSeconds" | "zero" | "ruleMissing";

/** What cannot be sent, or would be taken in another sense: no label as one group, and zero as any number. */
export function faultsOf({ grouping, groupBy, maxActive, minStartGap }: LimitDraft): [keyof LimitDraft, Fault][] {
  const faults: [keyof LimitDraft, Fault][] = [];

  if (grouping === "label" && !groupBy.trim()) {
    faults.push(["groupBy", "groupByMissing"]);
  }

  if (countIn(maxActive) === undefined) {
    faults.push(["maxActive", "notWhole"]);
  } else if (maxActive.trim() && countIn(maxActive) === 0) {
    faults.push(["maxActive", "zero"]);
  } else if (!maxActive.trim() && millisecondsIn(minStartGap) === 0) {
    faults.push(["maxActive", "ruleMissing"]);
  }

  if (millisecondsIn(minStartGap) === undefined) {
    faults.push(["minStartGap", "notSeconds"]);
  }

  return faults;
}
