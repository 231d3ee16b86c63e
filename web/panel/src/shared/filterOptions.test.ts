import { expect, test } from "vitest";
import { filterOptions } from "./filterOptions";

const option = (label: string) => ({ value: label, label });
const options = ["Işık", "İŞIK", "Çağ"].map(option);

test.each([
  ["isik", 20, ["Işık", "İŞIK"]],
  ["IŞIK", 1, ["Işık"]],
  [" cag", 20, ["Çağ"]],
  ["", Number.POSITIVE_INFINITY, ["Işık", "İŞIK", "Çağ"]],
])("%j finds up to %d options, whatever their case and accents", (search, limit, found) => {
  expect(filterOptions({ options, search, limit })).toEqual(found.map(option));
});

test("a group keeps its matching options, and goes if it has none", () => {
  const groups = [
    { group: "one", items: options },
    { group: "other", items: [option("Ada")] },
  ];

  expect(filterOptions({ options: groups, search: "cag", limit: 20 })).toEqual([
    { group: "one", items: [option("Çağ")] },
  ]);
});
