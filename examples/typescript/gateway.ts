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

  try {
    for await (const { commands } of gateway.receiveCommands(
      { deviceIds: ["example-pump"] },
      { signal: line.signal },
    )) {
      silence.refresh();

      for (const command of commands) {
        await answer(command);
      }
    }
  } finally {
    clearTimeout(silence);
    line.abort();
  }
}

async function answer(command: Command): Promise<void> {
  const { runId, attempt, idempotencyKey, expiresAt } = command;

  if (expiresAt && timestampDate(expiresAt) <= new Date()) {
    return;
  }

  let outcome = outcomes.get(idempotencyKey);

  if (!outcome || (outcome.error && !outcome.error.permanent && attempt > outcome.attempt)) {
    outcome = { attempt, error: await attemptOnce(command) };
    outcomes.set(idempotencyKey, outcome);
  }

  // If this is lost, the command comes again and gets the same answer.
  await gateway.reportResults({ results: [{ runId, attempt, error: outcome.error }] }, { timeoutMs: 10_000 });
}

async function attemptOnce(command: Command): Promise<Outcome["error"]> {
  try {
    await act(command);

    return undefined;
  } catch (error) {
    if (error instanceof UnreadableCommand) {
      return { code: error.code, message: error.message, permanent: true };
    }

    // The device may have acted, so a person must decide.
    return { code: "ACK_TIMEOUT", message: String(error), permanent: true };
  }
}

/** This is where a real gateway talks to the device. */
async function act(command: Command): Promise<void> {
  if (command.commandType === "PUMP_STOP") {
    console.log(`${command.deviceId} stops`);
  } else {
    console.log(`${command.deviceId} pumps for ${decodePayload(PumpStartSchema, command).durationSec} s`);
  }
}
