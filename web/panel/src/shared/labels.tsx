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

/** Reads `key=value`. Only a label that is `known` can have an equals sign in its key. */
export function parseLabel(text: string, known: Label[]): Label {
  const [key = "", ...value] = text.split("=");

  return known.find((label) => labelText(label) === text) ?? [key.trim(), value.join("=").trim()];
}

export function sortedLabels(labels: Record<string, string>): Label[] {
  return Object.entries(labels).sort(([one], [other]) => (one < other ? -1 : 1));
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
