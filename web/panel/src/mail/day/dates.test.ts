import { expect, test } from "vitest";
import { datesIn, isDate, rangesOf } from "./dates";

test("a range never reaches over a date that was not given", () => {
  expect(rangesOf(["2027-03-03", "2027-02-28", "2027-03-01", "2027-02-27", "2027-03-01"])).toEqual([
    { first: "2027-02-27", last: "2027-03-01" },
    { first: "2027-03-03", last: "2027-03-03" },
  ]);
  expect(rangesOf(["2028-02-28", "2028-03-01"])).toHaveLength(2);
  expect(rangesOf([])).toEqual([]);
});

test.each([
  ["2027-12-31", "2028-01-02", ["2027-12-31", "2028-01-01", "2028-01-02"]],
  ["2027-03-28", "2027-03-28", ["2027-03-28"]],
  ["2027-03-28", "2027-03-20", []],
])("the dates from %s to %s", (first, last, wanted) => {
  expect(datesIn({ first, last })).toEqual(wanted);
});

test.each(["", "2027-02-29", "2027-1-2", "20270-01-02", "tomorrow"])("%j is no date", (text) => {
  expect(isDate(text)).toBe(false);
});
