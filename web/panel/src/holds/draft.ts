import { type Duration, durationFromMs, type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import dayjs from "dayjs";
import type { CommandDraft } from "../commands/CommandFields";

/** A hold as its form has it. */
export interface HoldDraft extends CommandDraft {
  scope: "label" | "devices" | "all";
  label: string;
  /** As typed or pasted, with commas, semicolons, spaces or line breaks between them. */
  deviceIds: string;
  reason: string;
  /** Null: at once. */
  startsAt: string | null;
  stop: boolean;
  end: keyof typeof ends | "chosen";
  until: string | null;
}

export const blankDraft: HoldDraft = {
  scope: "label",
  label: "",
  deviceIds: "",
  reason: "",
  startsAt: null,
  stop: false,
  end: "day",
  until: null,
  commandType: "",
  commandPayload: {},
};

export function splitIds(text: string): string[] {
  return [...new Set(text.match(/[^\s,;]+/g))];
}

/** When each preset ends, counted from the moment that it is chosen. A day's only prefills a chosen time. */
export const ends = {
  day: (start?: string | null): string =>
    dayjs(start ?? undefined)
      .add(24, "hour")
      .toISOString(),
  tonight: (): string => dayjs().add(1, "day").startOf("day").toISOString(),
  tomorrow: (): string => dayjs().add(2, "day").startOf("day").toISOString(),
  released: (): null => null,
};

/** The end as a request has it. A length of time is left to the server, since the browser's clock may be wrong. */
export function endOf({ end, until }: Pick<HoldDraft, "end" | "until">): { until?: Timestamp; duration?: Duration } {
  if (end === "day") {
    return { duration: durationFromMs(24 * 3_600_000) };
  }

  return until ? { until: timestampFromDate(new Date(until)) } : {};
}
