import { Code, ConnectError } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { Failure, setOutput } from "../index.js";
import { minute, pass, second, useFakeClock } from "../testing/clock.js";
import { command, startGateway } from "../testing/gatewayService.js";

useFakeClock();

test("an output goes with its result and each repeat", async () => {
  const server = await startGateway((_, signal) => {
    setOutput(signal, { litres: 0, bar: 2.5 });
    setOutput(signal, { nan: Number.NaN, nul: "\0", log: "x".repeat(9000) });
    setTimeout(() => setOutput(signal, { litres: 1200 }), 10 * minute);
  });

  await server.send(command("pump", 1));
  await server.send(command("pump", 1, 2));
  await pass(10 * minute);
  await server.send(command("pump", 1, 3));

  const first = { litres: 0, bar: 2.5 };
  const last = { litres: 1200, bar: 2.5 };

  expect(server.answers).toEqual(["1/1 ok", "1/2 ok", "1/1 ok", "1/3 ok"]);
  expect(server.results.map(({ output }) => output)).toEqual([first, first, last, last]);
});

test("a late output is not lost behind its unreported result", async () => {
  const server = await startGateway((_, signal) => {
    setTimeout(() => setOutput(signal, { litres: 3 }), second);

    throw new Failure("DRY", "no water");
  });

  server.reportFault = new ConnectError("no database", Code.Unavailable);
  await server.send(command("pump", 1));
  await pass(minute);
  server.reportFault = undefined;
  await pass(minute);

  expect(server.answers).toEqual(["1/1 DRY", "1/1 DRY"]);
  expect(server.results.map(({ output }) => output)).toEqual([undefined, { litres: 3 }]);
});
