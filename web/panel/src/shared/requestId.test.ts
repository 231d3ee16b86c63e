import { create } from "@bufbuild/protobuf";
import { SendCommandRequestSchema, TriggerJobRequestSchema } from "@dakik/client/automation/v1/automation_service";
import { expect, onTestFinished, test, vi } from "vitest";
import { idOfUnanswered, rememberUnanswered } from "./requestId";

const trigger = (id: bigint) => create(TriggerJobRequestSchema, { id });
const idOfTrigger = (id: bigint) => idOfUnanswered(TriggerJobRequestSchema, trigger(id));

test("only the same request repeats an unanswered one, and only until another is sent", () => {
  rememberUnanswered(trigger(1n), "first");

  expect(idOfTrigger(1n)).toBe("first");
  expect(idOfTrigger(2n)).toBeUndefined();
  expect(idOfUnanswered(SendCommandRequestSchema, create(SendCommandRequestSchema))).toBeUndefined();

  rememberUnanswered(trigger(2n), "second");
  expect(idOfTrigger(1n)).toBeUndefined();
});

test("the same request is a new one after five minutes", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  rememberUnanswered(trigger(1n), "first");

  vi.advanceTimersByTime(299_000);
  expect(idOfTrigger(1n)).toBe("first");
  vi.advanceTimersByTime(1000);
  expect(idOfTrigger(1n)).toBeUndefined();
});
