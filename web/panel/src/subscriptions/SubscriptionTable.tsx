import { AlertKind } from "@dakik/client/admin/v1/alert";
import type { Subscription } from "@dakik/client/admin/v1/subscription";
import { Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { kindNames } from "../alerts/names";
import { type Column, DataTable } from "../shared/DataTable";
import { Labels } from "../shared/labels";
import { Delivery } from "./Delivery";
import { destinationsOf } from "./destinations";
import { channelOf, draftOf } from "./draft";

const actions = ["test", "edit", "rotate", "delete"] as const;

export type RowAction = (typeof actions)[number];

interface Props {
  subscriptions: Subscription[];
  onAction: (action: RowAction, subscription: Subscription) => void;
}

export function SubscriptionTable({ subscriptions, onAction }: Props): ReactNode {
  const { t } = useTranslation(["subscriptions", "shared"]);

  const columns: Column<Subscription>[] = [
    {
      header: t("name"),
      cell: ({ name }) => (
        <Text fw={600} miw={100}>
          {name}
        </Text>
      ),
    },
    { header: t("to"), cell: (row) => <Destinations subscription={row} /> },
    { header: t("about"), cell: (row) => <Coverage subscription={row} /> },
    { header: t("delivery.title"), cell: (row) => <Delivery subscription={row} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (row) => (
        <Group gap={6} justify="flex-end">
          {actions
            .filter((action) => action !== "rotate" || row.channel.case === "webhook")
            .map((action) => (
              <Button
                key={action}
                size="xs"
                variant="default"
                aria-label={`${t(`${action}.open`)}: ${row.name}`}
                onClick={() => onAction(action, row)}
              >
                {t(`${action}.open`)}
              </Button>
            ))}
        </Group>
      ),
    },
  ];

  return <DataTable label={t("title")} rows={subscriptions} rowKey={({ id }) => id} columns={columns} />;
}

function Destinations({ subscription }: { subscription: Subscription }): ReactNode {
  const { t } = useTranslation("subscriptions");

  return (
    <>
      <Text miw={150}>{destinationsOf(subscription).join(", ")}</Text>
      <Text size="xs" c="dimmed">
        {t(`channel.${channelOf(subscription)}`)} · {t(`language.${draftOf(subscription).language}`)}
      </Text>
    </>
  );
}

function Coverage({ subscription: { kinds, deviceLabels } }: { subscription: Subscription }): ReactNode {
  const { t } = useTranslation(["subscriptions", "alerts"]);
  const names = kindNames.filter((name) => kinds.includes(AlertKind[name])).map((name) => t(`alerts:kind.${name}`));
  const all = t(Object.keys(deviceLabels).length > 0 ? "allOfDevices" : "allKinds");

  return (
    <>
      <Text miw={100}>{kinds.length === 0 ? all : names.join(", ")}</Text>
      <Labels labels={deviceLabels} to="/devices" />
    </>
  );
}
