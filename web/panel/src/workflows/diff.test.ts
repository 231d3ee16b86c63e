import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import { WorkflowSchema } from "@dakik/client/workflow/v1/workflow";
import { expect, test } from "vitest";
import { diffWorkflows } from "./diff";

const between = (before: JsonObject, after: JsonObject) =>
  diffWorkflows(fromJson(WorkflowSchema, before), fromJson(WorkflowSchema, after));

const [a, b] = [
  { name: "a", sleep: "1s" },
  { name: "b", sleep: "2s" },
];

test("only the step that changed shows", () => {
  expect(between({ steps: [a, b] }, { steps: [a, { ...b, sleep: "3s" }] })).toEqual([
    { part: "step", step: "b", before: "sleep: 2s", after: "sleep: 3s" },
  ]);
});

test("a moved step changes the order alone, and a removed one has nothing after", () => {
  expect(between({ steps: [a, b] }, { steps: [b, a] }).map(({ part }) => part)).toEqual(["order"]);
  expect(between({ steps: [a, b] }, { steps: [a] }).at(-1)).toMatchObject({ step: "b", after: "" });
});

test("the order of an input's keys is no change", () => {
  expect(between({ schedules: [{ input: { x: 1, y: 2 } }] }, { schedules: [{ input: { y: 2, x: 1 } }] })).toEqual([]);
});
