import { create } from "@bufbuild/protobuf";
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import { type Limit, LimitSchema } from "@dakik/client/automation/v1/limit";
import { type Label, labelText, parseSelector, sortedLabels } from "../shared/labels";

export const groupings = ["label", "device", "together"] as const;

/** A limit as its form has it. A number's input gives text while it is empty or half typed. */
export interface LimitDraft {
  name: string;
  grouping: (typeof groupings)[number];
  groupBy: string;
  maxActive: number | string;
  /** In seconds. */
  minStartGap: number | string;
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
  well: { grouping: "label", maxActive: 2, minStartGap: "", commandType: "PUMP_START" },
  zones: { grouping: "device", maxActive: 1, minStartGap: "", commandType: "VALVE_OPEN" },
  gap: { grouping: "together", maxActive: "", minStartGap: 10, commandType: "PUMP_START" },
} satisfies Record<string, Partial<LimitDraft>>;

export function groupingOf({ perDevice, groupBy }: Limit): LimitDraft["grouping"] {
  return perDevice ? "device" : groupBy ? "label" : "together";
}

export function draftOf(limit: Limit): LimitDraft {
  return {
    name: limit.name,
    grouping: groupingOf(limit),
    groupBy: limit.groupBy,
    maxActive: limit.maxActive || "",
    minStartGap: (limit.minStartGap && durationMs(limit.minStartGap) / 1000) || "",
    commandType: limit.commandType,
    labels: sortedLabels(limit.labels)
      .map((label) => labelText(label).replace(/[,;]/g, "\\$&"))
      .join(", "),
  };
}

/** Labels that were not touched stay as the `original` has them, since not every label survives being written out. */
export function limitOf(draft: LimitDraft, known: Label[], original?: Limit): Limit {
  const gap = Math.round(Number(draft.minStartGap) * 1000);

  return create(LimitSchema, {
    id: original?.id,
    name: draft.name.trim(),
    labels:
      original && draft.labels === draftOf(original).labels ? original.labels : parseSelector(draft.labels, known),
    groupBy: draft.grouping === "label" ? draft.groupBy.trim() : "",
    perDevice: draft.grouping === "device",
    commandType: draft.commandType,
    maxActive: Number(draft.maxActive),
    minStartGap: gap > 0 ? durationFromMs(gap) : undefined,
  });
}

type Fault = "groupByMissing" | "zero" | "ruleMissing";

/** What the server would take, but in another sense: no label as one group, and zero as any number. */
export function faultsOf({ grouping, groupBy, maxActive, minStartGap }: LimitDraft): [keyof LimitDraft, Fault][] {
  const faults: [keyof LimitDraft, Fault][] = [];

  if (grouping === "label" && !groupBy.trim()) {
    faults.push(["groupBy", "groupByMissing"]);
  }

  if (maxActive !== "" && Number(maxActive) === 0) {
    faults.push(["maxActive", "zero"]);
  } else if (maxActive === "" && !Number(minStartGap)) {
    faults.push(["maxActive", "ruleMissing"]);
  }

  return faults;
}
