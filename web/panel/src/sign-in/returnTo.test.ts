import { expect, test } from "vitest";
import { pathInToken, returnPath } from "./returnTo";

test("a path of this site is kept, with its query", () => {
  expect(returnPath("/audit?resource=jobs%2F8")).toBe("/audit?resource=jobs%2F8");
});

test.each([undefined, "", "jobs", "https://other.test", "//other.test", "/\\other.test", "/\t/other.test", "/sign-in"])(
  "%j leads to the start",
  (wanted) => expect(returnPath(wanted)).toBe("/"),
);

test("a link's token names the day that it leads to", () => {
  expect(pathInToken("SECRET_2f6d61696c2f323032372d30332d3031")).toBe("/mail/2027-03-01");
});

test.each(["", "SECRET", "SECRET_", "SECRET_2f6", "SECRET_2fzz", "SECRET_2f2f612e74657374", "SECRET_2f5c612e74657374"])(
  "the token %j leads to the start",
  (token) => expect(pathInToken(token)).toBe("/"),
);
