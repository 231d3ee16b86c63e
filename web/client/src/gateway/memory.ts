import type { JsonObject } from "@bufbuild/protobuf";
import type { Command } from "../gen/dakik/automation/v1/command_pb.js";
import type { ResultError } from "../loop/result.js";

/** The code that Dakik reads as "the device may have acted". */
export const unknownOutcome = "ACK_TIMEOUT";

/** How many keys are sure to be remembered. It must be well above what the outbox may hold. */
const generationSize = 200_000;

/** What became of a key. */
export interface Outcome {
  /** The highest attempt that it answered. */
  attempt: number;
  /** Unset after a success. */
  error: ResultError | undefined;
  output?: JsonObject | undefined;
}

/**
 * Holds the outcomes of the latest keys.
 *
 * It is bounded by count and not by age, because a retry may come days later. Once Dakik has taken a success it makes no further
 * attempt, so that key soon stops mattering. An unknown outcome that came too late to end its run matters until the retry
 * arrives, so those are kept apart, where no burst of successes can push them out.
 */
export class Memory {
  readonly #known = new Generations();
  readonly #unknown = new Generations();

  record(key: string, outcome: Outcome): void {
    // That of a safe command is not permanent, and counts as a failure: it may be tried again.
    const unknown = outcome.error?.code === unknownOutcome && outcome.error.permanent;

    (unknown ? this.#unknown : this.#known).set(key, outcome);
  }

  /** The outcome to repeat, or none if the command calls for acting. */
  answer({ idempotencyKey, attempt }: Pick<Command, "idempotencyKey" | "attempt">): Outcome | undefined {
    const known = this.#known.get(idempotencyKey);

    return this.#unknown.get(idempotencyKey) ?? (known?.error && attempt > known.attempt ? undefined : known);
  }
}

/** A map that forgets its older half whenever the newer half is full. */
class Generations {
  #newer = new Map<string, Outcome>();
  #older = new Map<string, Outcome>();

  set(key: string, outcome: Outcome): void {
    if (this.#newer.size >= generationSize) {
      this.#older = this.#newer;
      this.#newer = new Map();
    }

    this.#newer.set(key, outcome);
  }

  get(key: string): Outcome | undefined {
    return this.#newer.get(key) ?? this.#older.get(key);
  }
}
