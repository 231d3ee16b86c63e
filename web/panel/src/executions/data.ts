import type { JsonObject } from "@bufbuild/protobuf";

export type Parsed =
  { data: JsonObject; fault?: undefined } | { data?: undefined; fault: "syntax" | "object" | "digits" };

/** Reads an input or a payload as it was typed. Nothing at all is an empty object. */
export function parseData(text: string): Parsed {
  let data: unknown;
  let rounded = false;

  try {
    data = JSON.parse(text.trim() || "{}", (_, value: unknown) => {
      // Numbers travel as doubles, which would quietly make a long id another.
      rounded ||= typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

      return value;
    });
  } catch {
    return { fault: "syntax" };
  }

  if (typeof data !== "object" || data === null || Array.isArray(data)) {
    return { fault: "object" };
  }

  return rounded ? { fault: "digits" } : { data: data as JsonObject };
}
