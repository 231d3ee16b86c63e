import { create } from "@bufbuild/protobuf";
import { type Device, DeviceSchema } from "@dakik/client/automation/v1/device";
import { type Label, labelText, parseLabels, sortedLabels } from "../shared/labels";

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
    location: location ? `${location.latitude}, ${location.longitude}` : "",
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

const withPoints = /^(-?\d+(?:\.\d+)?(?:e-\d+)?)(?:\s*[,;]\s*|\s+)(-?\d+(?:\.\d+)?(?:e-\d+)?)$/;
const withCommas = /^(-?\d+(?:,\d+)?)(?:\s*;\s*|,?\s+)(-?\d+(?:,\d+)?)$/;

/** Reads `37.87, 32.49` or, with decimal commas, `37,87 32,49`. `37,87` is one number, and so no place. */
export function parseLocation(text: string): { latitude: number; longitude: number } | undefined {
  const trimmed = text.trim();
  const match = /^-?\d+,\d+$/.test(trimmed) ? null : (withPoints.exec(trimmed) ?? withCommas.exec(trimmed));
  const [latitude, longitude] = match?.slice(1).map((degrees) => Number(degrees.replace(",", "."))) ?? [];

  return latitude === undefined || longitude === undefined ? undefined : { latitude, longitude };
}
