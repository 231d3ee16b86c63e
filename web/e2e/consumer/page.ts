// The script of a page on another origin. It writes down what Dakik answers.
import { ConnectError, dial, ErrorReason, encodePayload, PumpStopSchema, reasonOf } from "@dakik/client";

const given = new URLSearchParams(location.hash.slice(1));
const { automation } = dial({ url: given.get("url") ?? "", apiKey: given.get("key") ?? "" });
const say = (line: string): void => document.body.append(`${line};`);

try {
  const { run } = await automation.sendCommand({ deviceId: "pump-1", ...encodePayload(PumpStopSchema) });
  say(`sent ${run?.commandType}`);

  await automation.getJob({ id: 999n }).catch((error: unknown) => say(ErrorReason[reasonOf(error)]));

  for await (const { events } of automation.watchEvents({ cursor: 0n })) {
    for (const { data } of events) {
      say(`streamed ${data.case}`);
    }
  }
} catch (error) {
  say(`${ErrorReason[reasonOf(error)]}: ${ConnectError.from(error).rawMessage}`);
}
