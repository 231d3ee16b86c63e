import type { Receiver, Subscription } from "@dakik/client/admin/v1/subscription";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatTime } from "../shared/format";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";

/** How delivery fares: which receivers fail and why, or else when a message was last accepted. */
export function Delivery({ subscription: { failing, receivers } }: { subscription: Subscription }): ReactNode {
  const { t } = useTranslation("subscriptions");
  const [latest] = receivers
    .flatMap(({ deliveredAt }) => deliveredAt ?? [])
    .sort((one, other) => Number(other.seconds - one.seconds));

  if (failing) {
    return (
      <Stack gap={2} align="flex-start">
        <StatusBadge tone="bad">{t("delivery.failing")}</StatusBadge>
        {receivers.map((receiver) => (
          <Failure key={receiver.address} {...receiver} />
        ))}
      </Stack>
    );
  }

  return latest ? (
    <Stack gap={2} align="flex-start">
      <StatusBadge tone="good">{t("delivery.delivered")}</StatusBadge>
      <Text size="xs" c="dimmed">
        <Time value={latest} relative />
      </Text>
    </Stack>
  ) : (
    <StatusBadge tone="quiet">{t("delivery.none")}</StatusBadge>
  );
}

function Failure({ address, error, failingSince }: Receiver): ReactNode {
  const { t } = useTranslation("subscriptions");

  return (
    failingSince && (
      <Text size="xs" style={{ overflowWrap: "anywhere" }}>
        {address && `${address}: `}
        <span lang="en">{error}</span>
        <Text span inherit c="dimmed" display="block">
          {t("delivery.since", { time: formatTime(failingSince) })}
        </Text>
      </Text>
    )
  );
}
