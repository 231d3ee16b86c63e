import { expect, test } from "vitest";
import { parseJsonObject } from "./parseJsonObject";

test.each([
  [" \n", { data: {} }],
  ['{"id": 9007199254740991}', { data: { id: 9007199254740991 } }],
  ['{"ids": [9007199254740993]}', { error: "digits" }],
  ['{"far": -1e999}', { error: "digits" }],
  ["{valve: 1}", { error: "syntax" }],
  ["[]", { error: "object" }],
  ["null", { error: "object" }],
])("%j is read as %j", (text, parsed) => {
  expect(parseJsonObject(text)).toEqual(parsed);
});
