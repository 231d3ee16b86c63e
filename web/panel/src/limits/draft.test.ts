import { create } from "@bufbuild/protobuf";
import { LimitSchema } from "@dakik/client/automation/v1/limit";
import { expect, test } from "vitest";
import { draftOf, emptyDraft, faultsOf, limitOf } from "./draft";

test.each([
  { groupBy: "well", maxActive: 2, labels: { "a=b": " c, d " } },
  { perDevice: true, maxActive: 1, commandType: "VALVE_OPEN" },
  { minStartGap: { seconds: 1n, nanos: 5_000_000 } },
])("a limit that is saved untouched stays as it was: %#", (fields) => {
  const limit = create(LimitSchema, { id: 7n, name: "Well", ...fields });

  expect(faultsOf(draftOf(limit))).toEqual([]);
  expect(limitOf(draftOf(limit), [], limit)).toEqual(limit);
});

test("a label that is no longer shown is not sent", () => {
  expect(limitOf({ ...emptyDraft, grouping: "device", groupBy: "well" }, [])).toMatchObject({
    groupBy: "",
    perDevice: true,
  });
});

test("a blank label is not one group, and zero is not any number", () => {
  expect(faultsOf({ ...emptyDraft, groupBy: " ", maxActive: "0", minStartGap: "10" })).toEqual([
    ["groupBy", "groupByMissing"],
    ["maxActive", "zero"],
  ]);
});

test.each(["1,5", "1.5", " 1.500 "])("%j is a second and a half, and no number of places", (text) => {
  const draft = { ...emptyDraft, groupBy: "well", maxActive: text, minStartGap: text };

  expect(limitOf(draft, []).minStartGap).toMatchObject({ seconds: 1n, nanos: 500_000_000 });
  expect(faultsOf(draft)).toEqual([["maxActive", "notWhole"]]);
});

test.each(["10m", "-1", "1e3", "1,2,3"])("%j is no number of seconds", (minStartGap) => {
  expect(faultsOf({ ...emptyDraft, groupBy: "well", minStartGap })).toEqual([["minStartGap", "notSeconds"]]);
});
