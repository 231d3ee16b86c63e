import type { JsonValue } from "@bufbuild/protobuf";
import type { ReactNode } from "react";
import classes from "./CodeBlock.module.css";

export function CodeBlock({ children }: { children: ReactNode }): ReactNode {
  return <pre className={classes.block}>{children}</pre>;
}

export function JsonView({ value }: { value: JsonValue | undefined }): ReactNode {
  return <CodeBlock>{jsonText(value)}</CodeBlock>;
}

/** Indented, with its keys in order: a Struct's come in any, which would show as changes. */
export function jsonText(value: JsonValue | undefined): string {
  return value === undefined ? "" : JSON.stringify(value, sortKeys, 2);
}

function sortKeys(_key: string, value: JsonValue): JsonValue {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return value;
  }

  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}
