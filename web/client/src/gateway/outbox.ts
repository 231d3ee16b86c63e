import type { JsonObject } from "@bufbuild/protobuf";
import type { Client } from "../dial.js";
import type { Logger } from "../loop/options.js";
import { describe, nextBatch, type ResultError } from "../loop/result.js";
import { Backoff, isPermanent, reportTimeoutMs } from "../loop/retry.js";
import { Condition } from "../loop/wait.js";

/** So many results stop the gateway from acting, which bounds the outbox. */
const maxUnreported = 100_000;

interface Result {
  runId: bigint;
  attempt: number;
  error: ResultError | undefined;
  output: JsonObject | undefined;
}

/**
 * Keeps results until the server has taken them. One request is under way at a time, and whatever arrives meanwhile forms the
 * next, so batching adds no delay.
 */
export class Outbox {
  /** It is notified when results come or go. */
  readonly changed = new Condition();

  readonly #queue: Result[] = [];
  readonly #queued = new Set<string>();
  #closed = false;

  get full(): boolean {
    return this.#queue.length >= maxUnreported;
  }

  /** Queues a result, unless it is there already: each new stream repeats every command that is unanswered. */
  add(result: Result): void {
    if (!this.#queued.has(idOf(result))) {
      this.#push(result);
    }
  }

  /** Queues a result that has a new output, behind the old one, which may be on its way. It returns false once closed. */
  repeat(result: Result): boolean {
    if (!this.#closed) {
      this.#push(result);
    }

    return !this.#closed;
  }

  runIds(): bigint[] {
    return this.#queue.map(({ runId }) => runId);
  }

  /** Says that no more results will come. */
  close(): void {
    this.#closed = true;
    this.changed.notify();
  }

  /** Reports results until it is closed and empty. It throws when the signal is aborted, or the server refuses for good. */
  async deliver(service: Client["gateway"], signal: AbortSignal, logger: Logger): Promise<void> {
    for (const backoff = new Backoff(); ; ) {
      await this.changed.until(() => this.#queue.length > 0 || this.#closed);

      const results = nextBatch(this.#queue, mostBytesOf);

      if (results.length === 0) {
        return;
      }

      try {
        await service.reportResults({ results }, { signal, timeoutMs: reportTimeoutMs });
        this.#remove(results.length);
        backoff.reset();
      } catch (error) {
        if (isPermanent(error)) {
          throw error;
        }

        logger.warn("could not report results", { results: results.length, error: describe(error) });

        if (!(await backoff.wait(signal))) {
          throw new Error("stopped with results that Dakik has not taken, so it may send their commands again", {
            cause: error,
          });
        }
      }
    }
  }

  #push(result: Result): void {
    this.#queued.add(idOf(result));
    this.#queue.push(result);
    this.changed.notify();
  }

  #remove(count: number): void {
    for (const result of this.#queue.splice(0, count)) {
      this.#queued.delete(idOf(result));
    }

    this.changed.notify();
  }
}

function idOf({ runId, attempt }: Result): string {
  return `${runId}/${attempt}`;
}

// A UTF-16 unit takes at most 3 bytes, and a digit with its comma 11.
function mostBytesOf({ error, output }: Result): number {
  return (
    32 + (error ? 3 * (error.code.length + error.message.length) : 0) + (output ? 6 * JSON.stringify(output).length : 0)
  );
}
