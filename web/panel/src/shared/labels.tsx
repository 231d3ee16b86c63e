import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Badge, Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { noLiveRefresh } from "./queries";

export type Label = [key: string, value: string];

export function labelText([key, value]: Label): string {
  return value === "" ? key : `${key}=${value}`;
}

/**
 * Reads `farm=north, crop=peach`. Labels are separated as in an import, and `\,` is a comma inside one, as on the
 * command line. A label that is `known` is read whole, whatever it contains.
 */
export function parseLabels(text: string, known: Label[]): Label[] {
  const knownAs = (written: string): Label | undefined => known.find((label) => labelText(label) === written);
  const parts = knownAs(text) ? [text] : text.split(/(?<!\\)[,;\n]/).flatMap((part) => part.trim() || []);

  return parts.map((part) => {
    const [key = "", ...value] = part.replace(/\\([,;])/g, "$1").split("=");

    return knownAs(part) ?? [key.trim(), value.join("=").trim()];
  });
}

/** The labels that a filter or a hold asks for. Nothing has two values for one key, so asking for two finds nothing. */
export function parseSelector(text: string | undefined, known: Label[]): Record<string, string> {
  const selector = new Map<string, string>();

  for (const [key, value] of parseLabels(text ?? "", known)) {
    const earlier = selector.get(key) ?? value;

    selector.set(key, earlier === value ? value : `${earlier}, ${value}`);
  }

  return Object.fromEntries(selector);
}

export function sortedLabels(labels: Record<string, string>): Label[] {
  return Object.entries(labels).sort(([one], [other]) => (one < other ? -1 : 1));
}

/** Writes what `parseLabels` reads back. */
export function labelsText(labels: Record<string, string>): string {
  return sortedLabels(labels)
    .map((label) => labelText(label).replace(/[,;]/g, "\\$&"))
    .join(", ");
}

/** The labels that jobs have, the commonest first, and how each is written. */
export function useKnownLabels(): { labels: Label[]; texts: string[] } {
  const { data } = useQuery(AutomationService.method.listJobLabels, {}, noLiveRefresh);
  const labels = data?.labels.map(({ key, value }): Label => [key, value]) ?? [];

  return { labels, texts: [...new Set(labels.map(labelText))] };
}

/** Each label is a link to the jobs, or the devices, that have it. */
export function Labels({
  labels,
  to = "/jobs",
}: {
  labels: Record<string, string>;
  to?: "/jobs" | "/devices";
}): ReactNode {
  return (
    <Group gap={4}>
      {sortedLabels(labels).map((label) => (
        <Badge
          key={label[0]}
          variant="default"
          fw={400}
          miw={0}
          maw="min(100%, 16rem)"
          style={{ cursor: "pointer" }}
          renderRoot={(props) => <Link to={to} search={{ label: labelText(label) }} {...props} />}
        >
          {labelText(label)}
        </Badge>
      ))}
    </Group>
  );
}
