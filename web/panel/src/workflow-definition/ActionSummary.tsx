import type { Step } from "@dakik/client/workflow/v1/workflow";
import { Code, List, Text } from "@mantine/core";
import { Cog, Hand, type LucideIcon, Moon, RadioTower } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatDuration } from "../shared/format";
import type { Action } from "./definition";

export const kinds = {
  task: { Icon: Cog, color: "lagoon" },
  command: { Icon: RadioTower, color: "blue" },
  wait: { Icon: Hand, color: "violet" },
  sleep: { Icon: Moon, color: "gray" },
} satisfies Record<string, { Icon: LucideIcon; color: string }>;

/** The kind of an action and what it is aimed at, in one line. */
export function ActionSummary({ of: { action } }: { of: Action }): ReactNode {
  const { t } = useTranslation("workflowDefinition");

  return (
    <Text span inherit style={{ overflowWrap: "anywhere" }}>
      {action.case && t(`kind.${action.case}`)} {action.case === "task" && <Code>{action.value.handler}</Code>}
      {action.case === "wait" && <Code>{action.value.signal}</Code>}
      {action.case === "sleep" && <Code>{formatDuration(action.value)}</Code>}
      {action.case === "command" && (
        <>
          <Code>{action.value.commandType}</Code> → <Code>{action.value.deviceId}</Code>
        </>
      )}
    </Text>
  );
}

interface Props {
  title: string;
  steps: Step[];
  /** Lists what undoes the steps, in place of what they do. */
  undo?: boolean;
}

/** What confirming a dialog sets going. Nothing shows for no steps. */
export function StepList({ title, steps, undo }: Props): ReactNode {
  const { t } = useTranslation("workflowDefinition");

  if (steps.length === 0) {
    return null;
  }

  return (
    <div>
      <Text fw={600}>{title}</Text>
      <List type="ordered" size="sm" spacing={4} mt={4} aria-label={title}>
        {steps.map((step) => (
          <List.Item key={step.name} style={{ overflowWrap: "anywhere" }}>
            {step.name}
            <Text span c="dimmed">
              {" · "}
              <ActionSummary of={(undo && step.compensate) || step} />
              {!undo && step.when && ` (${t("conditional")})`}
            </Text>
          </List.Item>
        ))}
      </List>
    </div>
  );
}
