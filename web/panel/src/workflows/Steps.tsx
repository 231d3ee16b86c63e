import type { Step, Workflow } from "@dakik/client/workflow/v1/workflow";
import { Accordion, Alert, Box, Code, Group, Paper, Stack, Text, ThemeIcon } from "@mantine/core";
import { Ban, GitBranch, History, type LucideIcon, OctagonPause, Repeat, RotateCw, Timer, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CodeBlock } from "../shared/CodeBlock";
import { formatDuration } from "../shared/format";
import { TextLink } from "../shared/links";
import { QueryState } from "../shared/QueryState";
import { ActionSummary, kinds } from "../workflow-definition/ActionSummary";
import { type Action, retryDelays, timeoutOf, useVersion } from "../workflow-definition/definition";
import { yamlOf } from "./diff";
import classes from "./Steps.module.css";

export function Steps({ name, version, current }: { name: string; version: number; current: number }): ReactNode {
  const { t } = useTranslation("workflows");
  const query = useVersion(name, version);

  return (
    <Stack>
      {version !== current && (
        <Alert color="yellow" icon={<History size={18} />}>
          {t("steps.older", { version })}{" "}
          <TextLink to="/workflows/$name" params={{ name }} search={{}} underline="always">
            {t("steps.toCurrent", { version: current })}
          </TextLink>
        </Alert>
      )}

      <QueryState query={query}>{({ workflow }) => workflow && <Definition workflow={workflow} />}</QueryState>
    </Stack>
  );
}

function Definition({ workflow }: { workflow: Workflow }): ReactNode {
  const { t } = useTranslation("workflows");

  return (
    <>
      <ol className={classes.steps} aria-label={t("tab.steps")}>
        {workflow.steps.map((step, index) => (
          <StepCard key={step.name} step={step} number={index + 1} />
        ))}
      </ol>

      <Stack gap={6}>
        <IconText icon={workflow.holdOnFailure ? OctagonPause : Undo2}>
          {t(workflow.holdOnFailure ? "steps.holds" : "steps.undoes")}
        </IconText>

        {workflow.repeatWhile && (
          <IconText icon={Repeat}>
            {t("steps.repeats")} <Code>{workflow.repeatWhile}</Code>
          </IconText>
        )}
      </Stack>

      <Accordion variant="contained">
        <Accordion.Item value="yaml">
          <Accordion.Control fz="sm">{t("steps.yaml")}</Accordion.Control>
          <Accordion.Panel>
            <CodeBlock>{yamlOf(workflow)}</CodeBlock>
          </Accordion.Panel>
        </Accordion.Item>
      </Accordion>
    </>
  );
}

function StepCard({ step, number }: { step: Step; number: number }): ReactNode {
  const { t } = useTranslation("workflows");
  const { Icon, color } = kinds[step.action.case ?? "task"];

  return (
    <li className={classes.step} data-conditional={step.when ? "" : undefined}>
      <ThemeIcon variant="light" color={color} size={32} radius="xl" mt={8}>
        <Icon size={17} />
      </ThemeIcon>

      <Paper withBorder p="sm" className={classes.action}>
        <Stack gap={6}>
          <Text fw={600}>
            {number}. {step.name}
          </Text>

          {step.when && (
            <IconText icon={GitBranch}>
              {t("steps.when")} <Code>{step.when}</Code>
            </IconText>
          )}

          <Policy of={step} />
        </Stack>
      </Paper>

      {step.compensate && (
        <Paper withBorder p="sm" className={classes.undo}>
          <Stack gap={6}>
            <Group gap={6} c="var(--mantine-color-orange-light-color)">
              <Undo2 size={16} />
              <Text fw={600}>{t("steps.undo")}</Text>
            </Group>
            <Policy of={step.compensate} />
          </Stack>
        </Paper>
      )}
    </li>
  );
}

function Policy({ of }: { of: Action }): ReactNode {
  const { t } = useTranslation("workflows");
  const [delays, timeout] = [retryDelays(of), timeoutOf(of)];
  const payload = of.action.case === "command" ? of.action.value.commandPayload : undefined;
  const codes = of.retry?.nonRetryableCodes ?? [];

  return (
    <>
      <Text>
        <ActionSummary of={of} /> {payload && <Code>{JSON.stringify(payload)}</Code>}
      </Text>

      {of.action.case !== "sleep" && (
        <Group gap="4px 16px" c="dimmed">
          <IconText icon={RotateCw}>
            {delays.length === 0
              ? t("steps.noRetry")
              : t("steps.retry", {
                  attempts: delays.length + 1,
                  delays: delays.map((delay) => formatDuration(delay)).join(", "),
                })}
          </IconText>

          <IconText icon={Timer}>
            {timeout ? t("steps.timeout", { duration: formatDuration(timeout) }) : t("steps.noTimeout")}
          </IconText>

          {codes.length > 0 && <IconText icon={Ban}>{t("steps.notRetried", { codes: codes.join(", ") })}</IconText>}
        </Group>
      )}
    </>
  );
}

function IconText({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap" align="flex-start">
      <Box component={Icon} w={14} h={14} mt={3} flex="none" />
      <Text miw={0}>{children}</Text>
    </Group>
  );
}
