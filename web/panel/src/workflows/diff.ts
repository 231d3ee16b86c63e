import { toJson } from "@bufbuild/protobuf";
import { StepSchema, type Workflow, WorkflowSchema } from "@dakik/client/workflow/v1/workflow";
import { stringify } from "yaml";
import { stepNamed } from "../workflow-definition/definition";

/** A part of a definition, as YAML. A side that lacks the part is empty. */
export interface Difference {
  part: "settings" | "schedules" | "order" | "step";
  step?: string;
  before: string;
  after: string;
}

const asWritten = { useProtoFieldName: true };

/** The definition as `dakik workflow apply` takes it. */
export function yamlOf(workflow: Workflow): string {
  return stringify(toJson(WorkflowSchema, workflow, asWritten), { lineWidth: 0 });
}

/** Matches steps by name, so that one change in a hundred steps is all that shows. */
export function diffWorkflows(before: Workflow, after: Workflow): Difference[] {
  const names = [...new Set([...after.steps, ...before.steps].map((step) => step.name))];

  const both = (read: (workflow: Workflow) => unknown): { before: string; after: string } => ({
    before: textOf(read(before)),
    after: textOf(read(after)),
  });

  const order = both((workflow) => workflow.steps.map((step) => step.name));

  const parts: Difference[] = [
    {
      part: "settings",
      ...both((workflow) => toJson(WorkflowSchema, { ...workflow, steps: [], schedules: [] }, asWritten)),
    },
    {
      part: "schedules",
      ...both((workflow) => (toJson(WorkflowSchema, workflow, asWritten) as { schedules?: unknown }).schedules),
    },
    { part: "order", ...order },
    ...names.map((name) => ({ part: "step" as const, step: name, ...both((workflow) => stepJson(workflow, name)) })),
  ];

  return parts.filter((part) => part.before !== part.after);
}

function stepJson(workflow: Workflow, name: string): unknown {
  const step = stepNamed(workflow, name);

  return step && toJson(StepSchema, { ...step, name: "" }, asWritten);
}

// A Struct's keys come in any order, which would show as changes.
function textOf(value: unknown): string {
  return value === undefined ? "" : stringify(value, { sortMapEntries: true, lineWidth: 0 }).trimEnd();
}
