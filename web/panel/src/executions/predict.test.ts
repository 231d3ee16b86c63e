import { create, fromJson } from "@bufbuild/protobuf";
import { ExecutionSchema, StepStatus } from "@dakik/client/workflow/v1/execution";
import { WorkflowSchema } from "@dakik/client/workflow/v1/workflow";
import { expect, test } from "vitest";
import { earlierUndos, redrivePosition } from "./predict";

const { SUCCEEDED, SKIPPED, FAILED, UNDONE, UNDO_SKIPPED } = StepStatus;
const compensate = { task: {} };

const workflow = fromJson(WorkflowSchema, {
  steps: [
    { name: "a", task: {}, compensate },
    { name: "b", command: {}, compensate },
    { name: "c", task: {} },
  ],
});

const at = (step: string, statuses: StepStatus[]) =>
  create(ExecutionSchema, { step, steps: statuses.map((status, index) => ({ name: "abc"[index], status })) });

test.each([
  ["c", [SUCCEEDED, SUCCEEDED, FAILED], 2],
  ["c", [UNDONE, UNDONE, FAILED], 0],
  ["c", [UNDO_SKIPPED, UNDONE, FAILED], 1],
  ["c", [UNDO_SKIPPED, UNDO_SKIPPED, FAILED], 1],
  ["", [SUCCEEDED, SUCCEEDED, SUCCEEDED], 3],
])("at %j with %j, a redrive starts at %i", (step, statuses, position) => {
  expect(redrivePosition(at(step, statuses), workflow)).toBe(position);
});

test("undo goes backwards, and passes over a step that was skipped", () => {
  const undos = (statuses: StepStatus[]) => earlierUndos(at("c", statuses), workflow).map(({ name }) => name);

  expect(undos([SUCCEEDED, SUCCEEDED, FAILED])).toEqual(["b", "a"]);
  expect(undos([SUCCEEDED, SKIPPED, FAILED])).toEqual(["a"]);
});
