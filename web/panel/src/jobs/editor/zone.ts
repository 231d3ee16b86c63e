import type { Device } from "@dakik/client/automation/v1/device";
import type { Job } from "@dakik/client/automation/v1/job";
import { browserZone } from "../../shared/timeZone";

/** The zone in which a job will be read once it is saved, and where that comes from. */
export interface JobZone {
  name: string;
  source: "typed" | "device" | "browser" | "none";
}

/**
 * A job with no zone follows its device. If that has none, the server would read it in UTC, so it gets the browser's.
 * Only a job that is `saved` that way stays in UTC, since an edit of something else must not move its times.
 */
export function zoneOf(typed: string, device: Pick<Device, "timezone"> | undefined, saved: Job): JobZone {
  if (typed.trim()) {
    return { name: typed.trim(), source: "typed" };
  }

  if (device?.timezone) {
    return { name: device.timezone, source: "device" };
  }

  if (saved.timezoneFromDevice) {
    return device ? { name: "UTC", source: "none" } : { name: saved.timezone, source: "device" };
  }

  return { name: browserZone, source: "browser" };
}
