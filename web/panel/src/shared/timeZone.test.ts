import { expect, test } from "vitest";
import { instantOf, wallTimeOf } from "./timeZone";

test.each([
  ["Europe/Istanbul", "2027-10-15 23:59:59", "+03:00"],
  ["Asia/Kathmandu", "2027-01-01 00:00:00", "+05:45"],
  ["America/Los_Angeles", "2027-03-14 01:59:59", "-08:00"],
  ["America/Los_Angeles", "2027-03-14 03:00:00", "-07:00"],
  ["Pacific/Auckland", "2027-04-03 23:59:59", "+13:00"],
  ["Pacific/Auckland", "2027-04-04 03:00:00", "+12:00"],
])("in %s, %s is at %s", (zone, wall, offset) => {
  const instant = new Date(wall.replace(" ", "T") + offset);

  expect(instantOf(wall, zone)).toEqual(instant);
  expect(wallTimeOf(instant, zone)).toBe(wall);
});
