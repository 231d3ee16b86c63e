// Plays example-pump: prints each command, and acts on it once. docs/guides/typescript.md says how to build it.
//
//   DAKIK_API_KEY=KEY node dist/gateway.js
//
// The key needs the gateway role.
import { setTimeout as sleep } from "node:timers/promises";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, decodePayload, dial, PumpStartSchema, UnreadableCommand } from "@dakik/client";
import type { Command } from "@dakik/client/automation/v1/command";

interface Outcome {
  attempt: number;
  /** Unset after a success. */
  error?: { code: string; message: string; permanent: boolean };
}

// Three keep-alives.
const longestSilence = 45_000;

const { gateway } = dial({ url: process.env.DAKIK_URL ?? "http://127.0.0.1:8080", apiKey: process.env.DAKIK_API_KEY });

// A real gateway keeps these on disk, so that a restart does not act again, and drops the oldest.
const outcomes = new Map<string, Outcome>();

// The device takes one command at a time, while the stream is read on.
let queue = Promise.resolve();
let unsafeCommands = new AbortController();
// The commands in the queue that have not begun, and the run of the one that has.
const waiting = new Set<Command>();
let runUnderWay: bigint | undefined;
let stopping = false;

process.once("SIGTERM", stop).once("SIGINT", stop);

for (;;) {
  try {
    await receive();
  } catch (error) {
    const { code, message } = ConnectError.from(error);

    if (code === Code.Unauthenticated || code === Code.PermissionDenied) {
      throw error;
    }

    console.error(`Connecting again: ${message}`);
  }

  await sleep(1000);
}

async function receive(): Promise<void> {
  const line = new AbortController();
  const silence = setTimeout(() => line.abort(), longestSilence);
  let standby = false;

  try {
    for await (const message of gateway.receiveCommands({ deviceIds: ["example-pump"] }, { signal: line.signal })) {
      silence.refresh();

      if (message.standby !== standby) {
        standby = message.standby;
        console.error(standby ? "Standing by: a newer copy of this gateway gets the commands" : "Taking over");

        if (standby) {
          void standBy(message.streamId);
        }
      }

      for (const command of message.commands) {
        // A stop must not wait for a start that Dakik has given up on.
        if (command.safe) {
          unsafeCommands.abort();
          unsafeCommands = new AbortController();
        }

        const signal = command.safe ? undefined : unsafeCommands.signal;

        waiting.add(command);

        // A result that is lost ends the stream, so the command comes again and gets the same answer.
        queue = queue.then(() => begin(command, signal)).catch((error) => line.abort(error));
      }
    }
  } finally {
    clearTimeout(silence);
    line.abort();
  }
}

/** Exits once what is under way is reported. The stream stays open until then, or a newer copy would get it. */
async function stop(): Promise<void> {
  console.error("Stopping");
  stopping = true;

  do {
    await queue;
  } while (waiting.size > 0 || runUnderWay !== undefined);

  process.exit();
}

/** Leaves what has not begun to the newer copy, and keeps the rest from it until Dakik has the result. */
async function standBy(streamId: bigint): Promise<void> {
  waiting.clear();

  if (runUnderWay !== undefined) {
    await Promise.all([keep(streamId, [runUnderWay]), queue]);
    await keep(streamId, []);
  }
}

async function keep(streamId: bigint, runIds: bigint[]): Promise<void> {
  await retry(() => gateway.keepCommands({ streamId, runIds }, { timeoutMs: 2000 })).catch((error) =>
    console.error(`Could not say what is under way: ${ConnectError.from(error).message}`),
  );
}

async function begin(command: Command, signal?: AbortSignal): Promise<void> {
  if (!waiting.delete(command) || (stopping && !command.safe)) {
    return;
  }

  runUnderWay = command.runId;

  try {
    await answer(command, signal);
  } finally {
    runUnderWay = undefined;
  }
}

async function answer(command: Command, signal?: AbortSignal): Promise<void> {
  const { runId, attempt, idempotencyKey, expiresAt } = command;

  if (signal?.aborted || (expiresAt && timestampDate(expiresAt) <= new Date())) {
    return;
  }

  let outcome = outcomes.get(idempotencyKey);

  if (!outcome || (outcome.error && !outcome.error.permanent && attempt > outcome.attempt)) {
    outcome = { attempt, error: await attemptOnce(command, signal) };
    outcomes.set(idempotencyKey, outcome);
  }

  const results = [{ runId, attempt, error: outcome.error }];

  await retry(() => gateway.reportResults({ results }, { timeoutMs: 10_000 }));
}

/** Tries five times, since a gateway that is about to stop will not be there when the command comes again. */
async function retry(call: () => Promise<unknown>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await call();

      return;
    } catch (error) {
      if (tries === 5) {
        throw error;
      }

      await sleep(500);
    }
  }
}

async function attemptOnce(command: Command, signal?: AbortSignal): Promise<Outcome["error"]> {
  try {
    await act(command, signal);

    return undefined;
  } catch (error) {
    if (error instanceof UnreadableCommand) {
      return { code: error.code, message: error.message, permanent: true };
    }

    // The device may have acted, so a person must decide, unless doing it again is harmless.
    return { code: "ACK_TIMEOUT", message: String(error), permanent: !command.safe };
  }
}

/** This is where a real gateway talks to the device, and gives up when the signal is aborted. */
async function act(command: Command, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();

  if (command.commandType === "PUMP_STOP") {
    console.log(`${command.address} stops`);
  } else {
    console.log(`${command.address} pumps for ${decodePayload(PumpStartSchema, command).durationSec} s`);
  }
}
