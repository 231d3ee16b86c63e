import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Box, Group, Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Check, CircleX, Clock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useMay } from "../shared/access";
import { Card } from "../shared/Card";
import { TextLink } from "../shared/links";
import { QueryState } from "../shared/QueryState";
import { type Concern, findConcerns } from "./concerns";
import { type Readings, runningChecked } from "./readings";

const tones = {
  bad: { color: "red", Icon: CircleX },
  warning: { color: "orange", Icon: TriangleAlert },
  waiting: { color: "violet", Icon: Clock },
};

interface Props {
  status: GetStatusResponse;
  readings: Readings;
  /** Shown in place of the words that all is well. */
  instead?: ReactNode;
}

export function Attention({ status, readings, instead }: Props): ReactNode {
  const { t } = useTranslation("overview");
  const may = useMay();
  const concerns = findConcerns(status, readings, may(NotificationService.method.listRuns));

  // All is not called well while a list is missing.
  const queries: UseQueryResult<unknown, Error>[] = Object.values(readings);
  const missing = queries.find((query) => query.isEnabled && query.data === undefined);
  const partial = Boolean(readings.running.data?.nextPageToken);

  if (concerns.length === 0 && !missing && !partial) {
    return instead || <Calm />;
  }

  return (
    <>
      <Card id="attention" title={t("attention.title")}>
        <Stack gap="sm">
          <Stack component="ul" gap="sm" m={0} p={0}>
            {concerns.map((concern) => (
              <Row key={concern.title} {...concern} />
            ))}
          </Stack>

          {partial && <Text c="dimmed">{t("attention.tooManyRunning", { count: runningChecked })}</Text>}
          {missing && <QueryState query={missing}>{() => null}</QueryState>}
        </Stack>
      </Card>

      {instead}
    </>
  );
}

function Row({ tone, title, detail, link, examples }: Concern): ReactNode {
  const { t } = useTranslation("overview");
  const { color, Icon } = tones[tone];

  return (
    <Group component="li" gap="sm" wrap="nowrap" align="flex-start">
      <ThemeIcon variant="light" color={color} size={32} role="img" aria-label={t(`attention.tone.${tone}`)}>
        <Icon size={18} />
      </ThemeIcon>

      <Box miw={0} my="auto">
        <Text fw={600}>{link ? <TextLink {...link}>{title}</TextLink> : title}</Text>

        {detail && (
          <Text c="dimmed" lineClamp={4}>
            {detail}
          </Text>
        )}

        {examples && (
          <Group gap="0 1rem">
            {examples.map(({ label, link }) => (
              <TextLink key={label} {...link} c="dimmed" underline="always" miw={0}>
                {label}
              </TextLink>
            ))}
          </Group>
        )}
      </Box>
    </Group>
  );
}

function Calm(): ReactNode {
  const { t } = useTranslation("overview");

  return (
    <Paper component={Stack} withBorder p="xl" gap="xs" ta="center" justify="center" align="center">
      <ThemeIcon variant="light" color="green" size={44} radius="xl">
        <Check size={22} />
      </ThemeIcon>
      <Title order={2}>{t("attention.calm")}</Title>
      <Text c="dimmed">{t("attention.calmHint")}</Text>
    </Paper>
  );
}
