import { Code } from "@mantine/core";
import type { ReactNode } from "react";

/** A schedule as it was written. A rule is long, and has no space to break at. */
export function Expression({ text }: { text: string }): ReactNode {
  return <Code style={{ overflowWrap: "anywhere" }}>{text}</Code>;
}
