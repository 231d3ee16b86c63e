import dayjs from "dayjs";
import type { CommandDraft } from "../commands/CommandFields";

/** A hold as its form has it. */
export interface HoldDraft extends CommandDraft {
  scope: "label" | "devices" | "all";
  label: string;
  /** As typed or pasted, with commas, semicolons, spaces or line breaks between them. */
  deviceIds: string;
  reason: string;
  end: keyof typeof ends | "chosen";
  until: string | null;
}

export function splitIds(text: string): string[] {
  return [...new Set(text.match(/[^\s,;]+/g))];
}

/** When each preset ends, counted from the moment that it is chosen. */
export const ends = {
  day: (): string => dayjs().add(24, "hour").toISOString(),
  tonight: (): string => dayjs().add(1, "day").startOf("day").toISOString(),
  tomorrow: (): string => dayjs().add(2, "day").startOf("day").toISOString(),
  released: (): null => null,
};
