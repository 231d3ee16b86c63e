import { expect, test } from "vitest";
import { parseData } from "./data";

test.each([
  [" \n", { data: {} }],
  ['{"id": 9007199254740991}', { data: { id: 9007199254740991 } }],
  ['{"ids": [9007199254740993]}', { fault: "digits" }],
  ['{"far": -1e999}', { fault: "digits" }],
  ["{valve: 1}", { fault: "syntax" }],
  ["[]", { fault: "object" }],
  ["null", { fault: "object" }],
])("%j is read as %j", (text, parsed) => {
  expect(parseData(text)).toEqual(parsed);
});
