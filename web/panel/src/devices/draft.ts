import { create } from "@bufbuild/protobuf";
import { type Device, DeviceSchema } from "@dakik/client/automation/v1/device";
import { durationText, parseDuration } from "../schedule/duration";
import { type Label, labelsText, parseLabels } from "../shared/labels";
import { locationText, parseLocation } from "../shared/location";

/** A device as its form has it. The fields have the names that an update's mask takes. */
export interface DeviceDraft {
  id: string;
  name: string;
  /** As `parseLabels` reads them. */
  labels: string;
  address: string;
  timezone: string;
  /** Latitude and longitude in one text, as a map gives them. */
  location: string;
  /** As `parseDuration` reads it; empty if the device is not expected to report. */
  max_silence: string;
}

export const fieldPaths = { device: "" };

export function draftOf(device: Device = create(DeviceSchema)): DeviceDraft {
  const { id, name, labels, address, timezone, location, maxSilence } = device;

  return {
    id,
    name,
    labels: labelsText(labels),
    address,
    timezone,
    location: locationText(location),
    max_silence: maxSilence ? durationText(maxSilence) : "",
  };
}

export function deviceOf(draft: DeviceDraft, known: Label[] = []): Device {
  const { id, name, labels, address, timezone, location } = draft;

  return create(DeviceSchema, {
    id: id.trim(),
    name: name.trim(),
    labels: Object.fromEntries(parseLabels(labels, known)),
    address: address.trim(),
    timezone: timezone.trim(),
    location: parseLocation(location),
    maxSilence: parseDuration(draft.max_silence.trim()),
  });
}

/** The fields in which two drafts differ. */
export function changedFields(from: DeviceDraft, to: DeviceDraft): (keyof DeviceDraft)[] {
  const fields = Object.keys(from) as (keyof DeviceDraft)[];

  return fields.filter((field) => from[field] !== to[field]);
}
