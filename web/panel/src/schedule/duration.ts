import { create } from "@bufbuild/protobuf";
import { type Duration, DurationSchema } from "@bufbuild/protobuf/wkt";

const units = [
  ["d", 86_400n],
  ["h", 3600n],
  ["m", 60n],
  ["s", 1n],
] as const;

const syntax = /^(?:(\d{1,9})d)?(?:(\d{1,9})h)?(?:(\d{1,9})m)?(?:(\d{1,9})(?:\.(\d{1,9}))?s)?$/;

/** Reads `90s`, `1h30m`, `0.5s` or `0`. */
export function parseDuration(text: string): Duration | undefined {
  const parts = text ? syntax.exec(text === "0" ? "0s" : text) : null;

  if (!parts) {
    return undefined;
  }

  return create(DurationSchema, {
    seconds: units.reduce((sum, [, size], index) => sum + BigInt(parts[index + 1] ?? 0) * size, 0n),
    nanos: Number((parts[5] ?? "").padEnd(9, "0")),
  });
}

/** Writes what `parseDuration` reads back to the nanosecond. */
export function durationText({ seconds, nanos }: Duration): string {
  const fraction = `.${String(nanos).padStart(9, "0")}`.replace(/\.?0*$/, "");
  let rest = seconds;
  let text = "";

  for (const [symbol, size] of units) {
    const amount = `${rest / size}${symbol === "s" ? fraction : ""}`;

    text += amount === "0" ? "" : amount + symbol;
    rest %= size;
  }

  return text || "0";
}

/** Reads an interval schedule, which may also be in ISO 8601. */
export function parseInterval(text: string): Duration | undefined {
  const iso = /^P(?:(\d+)W)?(?:(\d+)D)?(?:T(.+))?$/i.exec(text);

  return parseDuration(iso ? `${Number(iso[1] ?? 0) * 7 + Number(iso[2] ?? 0)}d${iso[3]?.toLowerCase() ?? ""}` : text);
}
