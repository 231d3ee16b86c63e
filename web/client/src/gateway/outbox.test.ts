import { Code, ConnectError } from "@connectrpc/connect";
import { expect, test, vi } from "vitest";
import { type Client, type CommandHandler, Failure } from "../index.js";
import { minute, pass, second, silent, throwing, unavailable, useFakeClock } from "../testing/clock.js";
import { burst, command, startGateway } from "../testing/gatewayService.js";
import { Dispatcher } from "./dispatch.js";
import { Outbox } from "./outbox.js";

useFakeClock();

test.each([unavailable, "hangs" as const])("results are repeated until they are taken: %s", async (fault) => {
  const server = await startGateway(() => {});

  server.reportFault = fault;
  await server.send(command("pump", 1));
  await server.send(command("pump", 1), command("pump", 2));
  await pass(2 * minute);
  expect(server.answers).toEqual([]);

  server.reportFault = undefined;
  await pass(minute);
  expect(server.answers).toEqual(["1/1 ok", "2/1 ok"]);
});

test("acting pauses while too many results wait", async () => {
  const results = new Outbox();
  const handler = vi.fn<CommandHandler>();
  const commands = new Dispatcher(handler, results, { concurrency: 1, stopTimeoutMs: 0, logger: silent });

  for (let run = 1n; run < 100_000n; run++) {
    results.add({ runId: -run, attempt: 1, error: undefined, output: undefined });
  }

  commands.accept(command("pump", 1));
  commands.accept(command("pump", 2));
  await pass(second);
  expect(handler).toHaveBeenCalledTimes(1);

  const batches: number[] = [];
  const service = { reportResults: async ({ results }: { results: unknown[] }) => batches.push(results.length) };

  void results.deliver(service as unknown as Client["gateway"], new AbortController().signal, silent);
  await pass();
  expect(handler).toHaveBeenCalledTimes(2);
  expect(batches).toEqual([...new Array(100).fill(1000), 1]);
});

test("long and invalid errors lose no batch", async () => {
  const server = await startGateway(
    throwing(new Failure("BAD\ud800", `\udc00${"💧".repeat(5000)}`, { permanent: true })),
  );

  server.reportFault = unavailable;
  await server.send(...burst(1, 200));
  server.reportFault = undefined;
  await pass(10 * second);

  expect(server.results).toHaveLength(200);
  expect(server.results[0]?.error).toMatchObject({
    code: "BAD\ufffd",
    message: `\ufffd${"💧".repeat(1999)}`,
    permanent: true,
  });
  expect(Math.max(...server.batches.map(({ bytes }) => bytes))).toBeLessThan(1024 * 1024);
});

test("a report that is refused for good ends the gateway", async () => {
  const server = await startGateway(() => {});

  server.reportFault = new ConnectError("revoked", Code.Unauthenticated);
  await server.send(command("pump", 1));

  expect(server.loop.ended).toMatchObject({ code: Code.Unauthenticated });
});
