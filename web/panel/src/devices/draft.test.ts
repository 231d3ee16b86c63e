import { create } from "@bufbuild/protobuf";
import { DeviceSchema } from "@dakik/client/automation/v1/device";
import { expect, test } from "vitest";
import { parseLocation } from "../shared/location";
import { changedFields, deviceOf, draftOf } from "./draft";

test.each(["37.87, -32.49", "37.87,-32.49", " 37.87 -32.49 ", "37,87 -32,49", "37,87; -32,49", "37,87, -32,49"])(
  "%j is a place",
  (text) => expect(parseLocation(text)).toEqual({ latitude: 37.87, longitude: -32.49 }),
);

test.each(["", "37.87", "37,87", "37,87,32,49", "37.87, 32.49, 5", "37.87N 32.49E", "Konya"])(
  "%j is no place",
  (text) => expect(parseLocation(text)).toBeUndefined(),
);

test("a device comes back from its form as it was, and only what is edited counts as changed", () => {
  const device = create(DeviceSchema, {
    id: "pump-1",
    name: "North",
    labels: { well: "w07", farm: "north, upper; east", spare: "" },
    address: "imei-1",
    timezone: "Europe/Istanbul",
    location: { latitude: 0, longitude: -1e-7 },
  });

  const draft = draftOf(device);

  expect(deviceOf(draft)).toEqual(device);
  expect(changedFields(draft, draftOf(device))).toEqual([]);
  expect(changedFields(draft, { ...draft, labels: "", location: "" })).toEqual(["labels", "location"]);
});
