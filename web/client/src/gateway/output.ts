import type { JsonObject } from "@bufbuild/protobuf";
import type { Logger } from "../loop/options.js";
import { describe } from "../loop/result.js";
import { toOutput } from "../worker/output.js";

/** Dakik keeps no more bytes of JSON than this, so more would only fill requests and memory. */
const maxLength = 4096;

/** What takes the output of the handler that was given a signal. */
export const outputTakers = new WeakMap<AbortSignal, (output: JsonObject) => void>();

/**
 * Adds what the device has measured, such as `{ litres: 1200 }`, to the result of the command whose handler was given the signal.
 * Dakik shows it on the run, and sums its numbers. A value replaces the earlier one of its name.
 *
 * It may be called after the handler has ended, as when a watering is over. The result is then reported again with the output,
 * for as long as `runGateway` runs.
 *
 * It never fails the command. A value that JSON cannot carry, or that is too large, is logged and left out. With any other signal
 * it does nothing.
 */
export function setOutput(signal: AbortSignal, output: JsonObject): void {
  outputTakers.get(signal)?.(output);
}

/** Leaves out the values that would keep a whole batch of results from being sent. Numbers have the first claim to room. */
export function mergeOutput(old: JsonObject | undefined, added: JsonObject, logger: Logger): JsonObject {
  const leaveOut = (name: string, error: string) => logger.warn("left a value out of an output", { name, error });
  let merged = { ...old };

  for (const name of Object.keys(added ?? {})) {
    try {
      merged = { ...merged, ...toOutput({ [name]: added[name] }) };
    } catch (error) {
      leaveOut(name, describe(error));
    }
  }

  const members = Object.entries(merged).sort(
    ([, a], [, b]) => Number(typeof b === "number") - Number(typeof a === "number"),
  );
  let room = maxLength;

  return Object.fromEntries(
    members.filter(([name, value]) => {
      const length = name.length + JSON.stringify(value).length + '"":,'.length;

      if (length > room) {
        leaveOut(name, "the output is too large");

        return false;
      }

      room -= length;

      return true;
    }),
  );
}
