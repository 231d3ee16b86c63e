import type { JsonObject } from "@bufbuild/protobuf";

export type Parsed =
  { data: JsonObject; error?: undefined } | { data?: undefined; error: "syntax" | "object" | "digits" };

/** Reads an input or a payload as it was typed. Nothing at all is an empty object. */
export function parseJsonObject(text: string): Parsed {
  let data: unknown;
  let rounded = false;

  try {
    data = JSON.parse(text.trim() || "{}", (_, value: unknown) => {
      // Numbers travel as doubles, which would quietly make a long id another.
      rounded ||= typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

      return value;
    });
  } catch {
    return { error: "syntax" };
  }

  if (typeof data !== "object" || data === null || Array.isArray(data)) {
    return { error: "object" };
  }

  return rounded ? { error: "digits" } : { data: data as JsonObject };
}
