import type { Broker } from "@dakik/client/admin/v1/broker";
import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { StatusBadge } from "../shared/StatusBadge";

const tones = { up: "good", warned: "warning", down: "bad", untried: "quiet" } as const;

export function BrokersCard({ brokers }: { brokers: Broker[] }): ReactNode {
  const { t } = useTranslation("overview");

  return (
    <Card id="brokers" title={t("brokers.title")}>
      <Stack gap="xs">
        {brokers.map((broker) => (
          <Group key={broker.name} gap="xs">
            <Text fw={600}>{brokerName(broker)}</Text>
            <Text c="dimmed" mr="auto">
              {t("brokers.backlog", { count: Number(broker.backlogEvents) })}
            </Text>
            <StatusBadge tone={tones[stateOf(broker)]}>{t(`brokers.${stateOf(broker)}`)}</StatusBadge>
          </Group>
        ))}
      </Stack>
    </Card>
  );
}

function stateOf({ publishing, consuming }: Broker): keyof typeof tones {
  if (publishing?.up === false || consuming?.up === false) {
    return "down";
  }

  if (publishing?.warning || consuming?.warning) {
    return "warned";
  }

  return publishing || consuming ? "up" : "untried";
}

function brokerName({ name }: Broker): string {
  return { kafka: "Kafka", mqtt: "MQTT" }[name] ?? name;
}
