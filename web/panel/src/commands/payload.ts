import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { type PayloadField, PayloadFieldKind } from "@dakik/client/automation/v1/command_type";

export function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A payload as a form holds it: a field that is not given is null, so that an error can be shown beside it. */
export function draftOf(fields: PayloadField[], given: JsonObject = {}): JsonObject {
  const entries = fields.map((field) => {
    const value = Object.hasOwn(given, field.name) ? (given[field.name] ?? null) : null;

    if (Array.isArray(value)) {
      return [field.name, value.map((item) => draftOfItem(field, item))];
    }

    const opened = field.required && !field.repeated && field.kind === PayloadFieldKind.OBJECT;

    return [field.name, draftOfItem(field, value ?? (opened ? {} : null))];
  });

  return Object.fromEntries(entries);
}

function draftOfItem(field: PayloadField, value: JsonValue): JsonValue {
  const [entry] = field.fields;

  if (!isObject(value)) {
    return value;
  }

  return field.kind === PayloadFieldKind.MAP && entry
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, draftOfItem(entry, item)]))
    : draftOf(field.fields, value);
}

/** A list's new item or a map's new value. It is never null, so the server refuses it if it is left unfilled. */
export function newItem(field: PayloadField): JsonValue {
  return field.kind === PayloadFieldKind.OBJECT ? draftOf(field.fields) : "";
}

/** Leaves out what was not given, and keeps a `false`, a `0` and an empty text that were. */
export function payloadOf(draft: JsonObject): JsonObject {
  const given = (value: JsonValue): JsonValue =>
    Array.isArray(value) ? value.map(given) : isObject(value) ? payloadOf(value) : value;

  return Object.fromEntries(
    Object.entries(draft).flatMap(([name, value]) => (value === null ? [] : [[name, given(value)]])),
  );
}
