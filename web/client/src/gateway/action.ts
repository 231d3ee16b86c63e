import type { JsonObject } from "@bufbuild/protobuf";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Failure } from "../failure.js";
import type { Command } from "../gen/dakik/automation/v1/command_pb.js";
import { abortTimeoutMs, type Grace } from "../loop/grace.js";
import { describe, type ResultError, resultError } from "../loop/result.js";
import { after } from "../loop/wait.js";
import { unknownOutcome } from "./memory.js";

/**
 * Carries out one command, on the device at its `address`. How it ends decides whether the command can ever be tried again:
 *
 * - It returns: the device acted.
 * - It throws a {@link Failure}: the device did not act. Dakik retries as the job says.
 * - It throws anything else: the device may have acted. There is no retry unless the command is safe, as a stop is.
 *
 * Pass what the device has measured to `setOutput`.
 *
 * The signal is aborted at the command's `expiresAt`, or when a safe command comes for the device of an unsafe one. Do not send
 * anything to the device after that. A handler may go on to wait for the device's answer, since a late success counts. It holds
 * up that device's next command until it ends, but an unsafe command's handler holds up a safe one for only a second.
 */
export type CommandHandler = (command: Command, signal: AbortSignal) => void | Promise<void>;

export function timeLeftMs({ expiresAt }: Command): number {
  return (expiresAt ? timestampMs(expiresAt) : 0) - Date.now();
}

/** One call of the handler. */
export class Action {
  readonly command: Command;
  /** The highest attempt that the outcome will answer. */
  newest: number;
  output: JsonObject | undefined;
  /** Resolves when the device's next command is to wait no longer. */
  readonly overdue: Promise<void>;

  readonly #controller = new AbortController();
  #becomeOverdue = (): void => {};
  #cancelOverdue: (() => void) | undefined;

  constructor(command: Command) {
    this.command = command;
    this.newest = command.attempt;
    this.overdue = new Promise((resolve) => {
      this.#becomeOverdue = resolve;
    });
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Gets an outcome whatever the handler does. There is no error after a success. */
  async run(handler: CommandHandler, grace: Grace): Promise<ResultError | undefined> {
    const controller = this.#controller;
    const cancelExpiry = after(timeLeftMs(this.command), () => controller.abort(new Error("the command has expired")));

    try {
      // The handler is free to change its copy.
      await grace.run(controller, () => handler({ ...this.command }, controller.signal));

      return undefined;
    } catch (error) {
      if (error instanceof Failure && error.code !== unknownOutcome) {
        return resultError(error.code, error.message, error.permanent);
      }

      // It is permanent because this loop would not act on a retry, and one that has restarted would.
      return resultError(unknownOutcome, describe(error), !this.command.safe);
    } finally {
      cancelExpiry();
      this.#cancelOverdue?.();
    }
  }

  /** Aborts the signal of a handler that is running, and gives it a moment to end. */
  interrupt(): void {
    this.#cancelOverdue ??= after(abortTimeoutMs, this.#becomeOverdue);
    this.#controller.abort(new Error("a safe command has come for the device"));
  }
}
