import { diffArrays } from "diff";
import { type ReactNode, useMemo } from "react";
import { CodeBlock } from "./CodeBlock";

/** Two texts, line against line. For JSON, pass each through `jsonText`. */
export function DiffView({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(() => diffLines(before, after), [before, after]);

  return (
    <CodeBlock>
      {changes.map(({ added, removed, value }, position) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        const sign = added ? "+" : removed ? "−" : " ";

        return <Tag key={position}>{value.map((line) => `${sign} ${line}\n`)}</Tag>;
      })}
    </CodeBlock>
  );
}

function diffLines(before: string, after: string): { added?: boolean; removed?: boolean; value: string[] }[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];

  // A line of JSON has not changed just because another now follows it.
  const comparator = (one: string, other: string): boolean => one.replace(/,$/, "") === other.replace(/,$/, "");

  // The search is quadratic in the number of changes, so texts that have little in common are shown whole.
  return (
    diffArrays(old, fresh, { comparator, maxEditLength: 2000 }) ?? [
      { removed: true, value: old },
      { added: true, value: fresh },
    ]
  );
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.split("\n");
}
