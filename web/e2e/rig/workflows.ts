import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import type { Task } from "@dakik/client/workflow/v1/task";
import { WorkflowSchema } from "@dakik/client/workflow/v1/workflow";
import { expect } from "@playwright/test";
import { parse } from "yaml";
import type { Dakik } from "./server";

export function billing(): Promise<string> {
  return readFile(join(import.meta.dirname, "../../../examples/billing/workflow.yaml"), "utf8");
}

/** Durations must be in seconds, as protobuf's JSON has them. */
export async function apply(dakik: Dakik, yaml: string): Promise<void> {
  await dakik.workflow.applyWorkflow({ workflow: fromJson(WorkflowSchema, parse(yaml)) });
}

export async function start(dakik: Dakik, workflow: string, input: JsonObject = {}): Promise<bigint> {
  const { execution } = await dakik.workflow.startExecution({ workflow, input });

  return execution?.id ?? 0n;
}

type Answer = { output: JsonObject } | { error: { code: string; message?: string; permanent?: boolean } };

/** Plays a worker for one task of each handler, in turn. */
export async function work(dakik: Dakik, handlers: string[], answer: Answer = { output: {} }): Promise<void> {
  for (const handler of handlers) {
    const { token } = await take(dakik, handler);

    await dakik.worker.reportTasks({ results: [{ token, ...answer }] });
  }
}

export async function take(dakik: Dakik, handler: string): Promise<Task> {
  const { tasks } = await dakik.worker.pollTasks({ handlers: [handler] });

  expect(tasks, `a task for ${handler}`).toHaveLength(1);

  return tasks[0] as Task;
}
