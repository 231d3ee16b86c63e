import { create } from "@bufbuild/protobuf";
import { Separator } from "@dakik/client/api/v1/table";
import { UsageSchema } from "@dakik/client/automation/v1/usage";
import { expect, test } from "vitest";
import { usageCsv } from "./csv";

test("text stays text, and numbers suit the separator", () => {
  const usages = [
    { group: '=HYPERLINK("x")', hours: 1234.5, runCount: 2n, outputs: { "@kwh": -0.25 } as Record<string, number> },
    { group: "007", unconfirmedHours: 1 / 3, outputs: { constructor: 1e21 } },
    { group: "Çay; üst" },
    { group: "12" },
  ].map((fields) => create(UsageSchema, { commandType: "PUMP_START", ...fields }));

  expect(usageCsv(usages, "well", Separator.SEMICOLON).split("\r\n")).toEqual([
    "\uFEFFwell;command_type;hours;unconfirmed_hours;runs;'@kwh;constructor",
    `"'=HYPERLINK(""x"")";PUMP_START;1234,5;0;2;-0,25;`,
    "'007;PUMP_START;0;0,333333;0;;1000000000000000000000",
    '"Çay; üst";PUMP_START;0;0;0;;',
    "12;PUMP_START;0;0;0;;",
    "",
  ]);
  expect(usageCsv(usages, "well", Separator.COMMA)).toContain(",PUMP_START,1234.5,0,2,-0.25,\r\n");
});
