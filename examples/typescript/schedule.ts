// Creates a job with a typed payload, runs it now, and follows the run to its end. docs/guides/typescript.md says how to build it.
//
//   DAKIK_API_KEY=KEY node dist/schedule.js
//
// The key needs the operator role, and a gateway must answer for example-pump.
import { dial, ErrorReason, encodePayload, PumpStartSchema, reasonOf, violationsOf } from "@dakik/client";
import { ScheduleType } from "@dakik/client/automation/v1/job";
import { type Run, RunStatus } from "@dakik/client/automation/v1/run";

const deviceId = "example-pump";
const { automation } = dial({ url: process.env.DAKIK_URL ?? "http://127.0.0.1:8080", apiKey: process.env.DAKIK_API_KEY });

try {
  await schedule(0);
} catch (error) {
  if (reasonOf(error) !== ErrorReason.INVALID_PAYLOAD) {
    throw error;
  }

  for (const { field, message } of violationsOf(error)) {
    console.log(`Refused, as it should be: ${field} ${message}`);
  }
}

const id = await schedule(120);
console.log(`Created job ${id}`);

const run = await runNow(id);
console.log(`Run ${run.id} is ${RunStatus[run.status]} ${run.errorMessage}`);
process.exitCode = run.status === RunStatus.ACKED ? 0 : 1;

async function schedule(durationSec: number): Promise<bigint> {
  const { job } = await automation.createJob({
    job: {
      deviceId,
      name: "North field",
      scheduleType: ScheduleType.CRON,
      scheduleExpr: "0 6 * * *",
      timezone: "Europe/Istanbul",
      ...encodePayload(PumpStartSchema, { durationSec }),
    },
  });

  return job?.id ?? 0n;
}

async function runNow(id: bigint): Promise<Run> {
  const done = new AbortController();
  let runId: bigint | undefined;

  try {
    for await (const { events } of automation.watchEvents({ deviceIds: [deviceId] }, { signal: done.signal })) {
      // The first message comes at once, and from then on no event can be missed.
      runId ??= (await automation.triggerJob({ id })).run?.id;

      for (const { data } of events) {
        if ((data.case === "jobCompleted" || data.case === "jobFailed") && data.value.id === runId) {
          return data.value;
        }
      }
    }
  } finally {
    // Leaving the loop does not close the stream.
    done.abort();
  }

  throw new Error("the stream ended before the run did");
}
