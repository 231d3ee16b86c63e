import type { Alert } from "@dakik/client/admin/v1/alert";
import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { Time } from "../shared/Time";
import { ItemError, ItemLink } from "./AlertItem";
import { AlertLinks } from "./AlertLinks";
import { toneOf } from "./AlertStatus";
import { NoticeRow } from "./NoticeRow";
import type { AlertActions } from "./useAlertActions";

/** An alert in a list. An open one comes with its newest items, and with what can be done about it. */
export function AlertRow({ alert, actions }: { alert: Alert; actions: AlertActions }): ReactNode {
  const { t } = useTranslation("alerts");
  const page = { to: "/alerts/$id", params: { id: String(alert.id) } } as const;
  const title = <TextLink {...page}>{alert.summary}</TextLink>;
  const unnamed = alert.count - alert.examples.length;

  if (alert.resolvedAt) {
    return (
      <NoticeRow tone={toneOf(alert)} title={title}>
        <Text c="dimmed">
          <Time value={alert.openedAt} /> – <Time value={alert.resolvedAt} />
          {alert.acknowledgedBy && ` · ${t("acknowledgedBy", { name: alert.acknowledgedBy })}`}
        </Text>
      </NoticeRow>
    );
  }

  return (
    <NoticeRow tone={toneOf(alert)} title={title}>
      <Text c="dimmed">{alert.advice}</Text>

      {alert.examples.map((item) => (
        <Group key={item.id} gap="4px 0.5rem" justify="space-between">
          <Text flex="1 1 14rem" lineClamp={3}>
            <ItemLink item={item} /> {!item.errorCode && item.detail && "· "}
            <ItemError item={item} />
          </Text>
          {actions.cancelButton(alert, item)}
        </Group>
      ))}

      {unnamed > 0 && <TextLink {...page}>{t("more", { count: unnamed })}</TextLink>}

      <Group gap="xs" mt={2}>
        <AlertLinks alert={alert} size="xs" />
        {actions.acknowledgeButton(alert, "xs")}
        <Text size="xs" c="dimmed">
          {t("opened")}: <Time value={alert.openedAt} relative />
        </Text>
      </Group>
    </NoticeRow>
  );
}
