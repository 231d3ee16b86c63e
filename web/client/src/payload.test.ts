import { expect, test } from "vitest";
import { JobSchema } from "./gen/dakik/automation/v1/job_pb.js";
import {
  decodePayload,
  encodePayload,
  PumpStartSchema,
  PumpStopSchema,
  SetRegisterSchema,
  ValveOpenSchema,
} from "./index.js";

test("a payload has snake_case names, keeps a zero, and leaves out what is unset", () => {
  expect(encodePayload(ValveOpenSchema, { valve: 0, durationSec: 40 })).toEqual({
    commandType: "VALVE_OPEN",
    commandPayload: { valve: 0, duration_sec: 40 },
  });
  expect(encodePayload(ValveOpenSchema).commandPayload).toEqual({ duration_sec: 0 });
  expect(encodePayload(PumpStopSchema)).toEqual({ commandType: "PUMP_STOP", commandPayload: {} });
});

test.each([0n, 2n ** 53n - 1n, 1n - 2n ** 53n])("%d travels as a number, and comes back whole", (value) => {
  const payload = encodePayload(SetRegisterSchema, { register: 7, value });

  expect(payload.commandPayload).toEqual({ register: 7, value: Number(value) });
  expect(decodePayload(SetRegisterSchema, payload).value).toBe(value);
});

test.each([2n ** 53n, -(2n ** 53n) - 1n])("%d is refused rather than rounded", (value) => {
  expect(() => encodePayload(SetRegisterSchema, { value })).toThrow(`SetRegister.value is ${value};`);
});

test("a message that is no command type is refused", () => {
  expect(() => encodePayload(JobSchema)).toThrow("dakik.automation.v1.Job does not have the option");
});

test("a command may come without a payload", () => {
  expect(decodePayload(PumpStopSchema, { commandType: "PUMP_STOP" }).$typeName).toBe("dakik.command.v1.PumpStop");
});

test.each([
  ["PUMP_STOP", {}, "the command is PUMP_STOP, not PUMP_START"],
  ["PUMP_START", { duration_sec: 5, max_litres: 9 }, "max_litres"],
  ["PUMP_START", { duration_sec: "long" }, "duration_sec"],
])("%s %j is no PumpStart", (commandType, commandPayload, message) => {
  expect(() => decodePayload(PumpStartSchema, { commandType, commandPayload })).toThrow(
    expect.objectContaining({ code: "UNREADABLE_COMMAND", permanent: true, message: expect.stringContaining(message) }),
  );
});
