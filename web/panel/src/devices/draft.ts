import { create } from "@bufbuild/protobuf";
import { type Device, DeviceSchema } from "@dakik/client/automation/v1/device";
import { type Label, labelText, parseLabels, sortedLabels } from "../shared/labels";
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
}

export const fieldPaths = { device: "" };

export function draftOf({ id, name, labels, address, timezone, location }: Device = create(DeviceSchema)): DeviceDraft {
  return {
    id,
    name,
    labels: labelsText(labels),
    address,
    timezone,
    location: locationText(location),
  };
}

function labelsText(labels: Record<string, string>): string {
  return sortedLabels(labels)
    .map((label) => labelText(label).replace(/[,;]/g, "\\$&"))
    .join(", ");
}

export function deviceOf({ id, name, labels, address, timezone, location }: DeviceDraft, known: Label[] = []): Device {
  return create(DeviceSchema, {
    id: id.trim(),
    name: name.trim(),
    labels: Object.fromEntries(parseLabels(labels, known)),
    address: address.trim(),
    timezone: timezone.trim(),
    location: parseLocation(location),
  });
}

/** The fields in which two drafts differ. */
export function changedFields(from: DeviceDraft, to: DeviceDraft): (keyof DeviceDraft)[] {
  const fields = Object.keys(from) as (keyof DeviceDraft)[];

  return fields.filter((field) => from[field] !== to[field]);
}
