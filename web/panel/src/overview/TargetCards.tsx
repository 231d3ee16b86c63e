import type { Targets } from "@dakik/client/automation/v1/targets";
import { Group, Paper, SimpleGrid, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../shared/StatusBadge";
import { evaluateTargets } from "./targets";

const tones = { met: "good", missed: "bad", unmeasured: "quiet" } as const;

export function TargetCards({ targets }: { targets: Targets | undefined }): ReactNode {
  const { t } = useTranslation("overview");

  return (
    <section id="targets" aria-label={t("targets.title")}>
      <Group gap="xs" align="baseline" mb="xs">
        <Title order={2}>{t("targets.title")}</Title>
        <Text c="dimmed">{t("targets.period")}</Text>
      </Group>

      <SimpleGrid cols={{ base: 2, md: 4 }}>
        {evaluateTargets(targets).map(({ name, state, measured, goal }) => (
          <Paper key={name} role="group" aria-label={t(`targets.${name}`)} withBorder p="sm">
            <Title order={3}>{t(`targets.${name}`)}</Title>
            <Text size="xs" c="dimmed">
              {t(`targets.${name}Hint`)}
            </Text>

            <Text fz={26} fw={650} my={2}>
              {measured}
            </Text>

            <Group gap="4px 8px">
              <StatusBadge tone={tones[state]}>{t(`targets.${state}`)}</StatusBadge>
              <Text size="xs" c="dimmed">
                {t("targets.goal", { goal })}
              </Text>
            </Group>
          </Paper>
        ))}
      </SimpleGrid>
    </section>
  );
}
