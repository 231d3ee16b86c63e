// Sends a command of the user's own type, and receives it again.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { decodePayload, dial, encodePayload } from "@dakik/client";
import { Recipe_Pace, RecipeSchema } from "./gen/recipe_pb.js";

const { automation, gateway } = dial({ url: process.env.DAKIK_URL ?? "", apiKey: process.env.DAKIK_API_KEY });

const recipe = create(RecipeSchema, {
  pace: Recipe_Pace.SLOW,
  parts: [{ microLitres: 2n ** 53n - 1n }],
  offsets: { nightShift: -3n },
  marks: [0n, 7n],
  batchCode: "0042",
  seal: new Uint8Array([255, 0]),
  target: { case: "tankId", value: 4n },
});

export function misspelt(): void {
  // @ts-expect-error: the fields are typed.
  encodePayload(RecipeSchema, { batchKode: "0042" });
}

const payload = encodePayload(RecipeSchema, recipe);
await automation.putCommandType({ source: readFileSync("recipe.proto", "utf8") });
await automation.sendCommand({ deviceId: "mixer", ...payload });

for await (const { commands } of gateway.receiveCommands({ deviceIds: ["mixer"] })) {
  for (const command of commands) {
    deepStrictEqual(command.commandPayload, payload.commandPayload);
    deepStrictEqual(decodePayload(RecipeSchema, command), recipe);
    console.log(JSON.stringify(command.commandPayload));
    process.exit();
  }
}
