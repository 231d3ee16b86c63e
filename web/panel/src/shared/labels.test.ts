import { expect, test } from "vitest";
import { type Label, parseSelector } from "./labels";

const known: Label[] = [["a=b", "c, d"]];

test.each([
  ["farm=north, crop=peach", { farm: "north", crop: "peach" }],
  [" farm = north field;crop=peach\nurgent, ", { farm: "north field", crop: "peach", urgent: "" }],
  ["note=dry\\, stony, rule=x=1", { note: "dry, stony", rule: "x=1" }],
  ["a=b=c, d", { "a=b": "c, d" }],
  ["farm=north, farm=north", { farm: "north" }],
  ["farm=north, farm=south", { farm: "north, south" }],
  [" , ", {}],
  [undefined, {}],
])("%j selects %j", (text, expected) => {
  expect(parseSelector(text, known)).toEqual(expected);
});
