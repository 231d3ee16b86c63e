import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { namespaces } from "./translations";

function placeholders(texts: object | string): unknown {
  return typeof texts === "string"
    ? [...new Set(texts.match(/{{\w+/g))].sort()
    : Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, placeholders(text)]));
}

test.each(Object.entries(namespaces))("%s has the same keys and placeholders in both languages", (_, { en, tr }) => {
  expect(placeholders(tr)).toEqual(placeholders(en));
});

test("every validation rule in the contract has a translation", () => {
  const folder = join(import.meta.dirname, "../../../../proto");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".proto"));
  const source = files.map((name) => readFileSync(join(folder, name), "utf8")).join("");

  // An option runs to its semicolon, and a rule is a name in it that is given a value rather than more rules.
  const options = source.replace(/"[^"\n]*"/g, '""').match(/\(buf\.validate\.field\)[^;]*/g) ?? [];
  const rules = options.join("").match(/\w+(?=( =|:) [^{])/g) ?? [];
  const notRules = ["ignore", "seconds", "nanos", "debug_redact"];

  expect(rules).toContain("max_len");
  expect(rules.filter((rule) => !(rule in namespaces.errors.en.rule || notRules.includes(rule)))).toEqual([]);
});
