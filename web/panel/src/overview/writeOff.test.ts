import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Role } from "@dakik/client";
import { WriteOffSchema } from "@dakik/client/admin/v1/database";
import { expect, test } from "vitest";
import { canCall } from "../shared/access";
import { stepsLeft } from "./writeOff";

const everything = { holdId: 7n, pausedWorkflows: ["billing", "irrigation"], mailSwitchedOff: true };

function stepsFor(role: Role, writeOff: MessageInitShape<typeof WriteOffSchema>): string[] {
  const steps = stepsLeft(create(WriteOffSchema, writeOff), (method) =>
    canCall({ roles: [role], deviceLabels: {} }, method),
  );

  return steps.map(({ name, places }) => [name, ...places.map(({ link }) => link.to)].join(" "));
}

test("the hold is released after the checks, and before the executions go on", () => {
  expect(stepsFor(Role.ADMIN, everything)).toEqual([
    "redo /holds /keys",
    "devices /holds/$id",
    "hold /holds/$id",
    "workflows /workflows/$name /workflows/$name",
    "mail /mail/settings",
    "executions /executions /executions",
  ]);
});

test("what has been resumed is left out", () => {
  expect(stepsFor(Role.ADMIN, {}).map((step) => step.split(" ")[0])).toEqual(["redo", "executions"]);
});

test("an operator is told of every step, but is not led to a page that would refuse them", () => {
  expect(stepsFor(Role.OPERATOR, everything)).toEqual(expect.arrayContaining(["redo /holds", "mail"]));
});
