import { expect, test } from "vitest";
import { returnPath } from "./returnTo";

test("a path of this site is kept, with its query", () => {
  expect(returnPath("/audit?resource=jobs%2F8")).toBe("/audit?resource=jobs%2F8");
});

test.each([undefined, "", "jobs", "https://other.test", "//other.test", "/\\other.test", "/\t/other.test", "/sign-in"])(
  "%j leads to the start",
  (wanted) => expect(returnPath(wanted)).toBe("/"),
);
