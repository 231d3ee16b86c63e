import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Command, CommandErrorSchema } from "@dakik/client/automation/v1/command";
import { type Job, JobSchema, ScheduleType } from "@dakik/client/automation/v1/job";
import { test as base, type Dakik, expect } from "./rig";

type JobFields = Exclude<MessageInitShape<typeof JobSchema>, Job>;

interface Farm {
  /** Creates a start of "pump-1" on each leap day, so never during a test, with some fields replaced. */
  job(fields?: JobFields): Promise<Job>;
  /** Every command that the gateway has had. */
  received: Command[];
  /** Waits for the gateway's next command. */
  next(): Promise<Command>;
  answer(command: Command, error?: MessageInitShape<typeof CommandErrorSchema>): Promise<unknown>;
}

/** Adds `farm`: a gateway for every device, whose answers the test gives. */
export const test = base.extend<{ farm: Farm }>({
  farm: async ({ dakik }, use) => {
    const received: Command[] = [];
    const stop = new AbortController();
    const listening = listen(dakik, received, stop.signal);
    let taken = 0;

    await use({
      received,
      job: async (fields) => {
        const { job = create(JobSchema) } = await dakik.automation.createJob({ job: { ...leapDayStart, ...fields } });

        return job;
      },
      next: async () => {
        await expect.poll(() => received.length, "the gateway gets a command").toBeGreaterThan(taken);

        return received[taken++] as Command;
      },
      answer: ({ runId, attempt }, error) => dakik.gateway.reportResults({ results: [{ runId, attempt, error }] }),
    });

    stop.abort();
    await listening;
  },
});

const leapDayStart: JobFields = {
  deviceId: "pump-1",
  scheduleType: ScheduleType.CRON,
  scheduleExpr: "0 6 29 2 *",
  timezone: "Europe/Istanbul",
  commandType: "PUMP_START",
  commandPayload: { duration_sec: 1800 },
  retry: { delays: [{ seconds: 3600n }] },
};

async function listen(dakik: Dakik, received: Command[], signal: AbortSignal): Promise<void> {
  try {
    for await (const { commands } of dakik.gateway.receiveCommands({}, { signal })) {
      received.push(...commands);
    }
  } catch (error) {
    if (!signal.aborted) {
      throw error;
    }
  }
}
