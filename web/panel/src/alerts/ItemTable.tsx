import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { type Alert, type AlertItem, AlertState } from "@dakik/client/admin/v1/alert";
import { Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { PagedTable } from "../shared/PagedTable";
import { Section } from "../shared/Section";
import { StatusBadge } from "../shared/StatusBadge";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { ItemError, ItemLink } from "./AlertItem";
import { stateNames } from "./names";
import { StateSwitch } from "./StateSwitch";
import type { AlertActions } from "./useAlertActions";

/** An alert's items. It begins with those that the summary counts: the open ones, or all once it has resolved. */
export function ItemTable({ alert, actions }: { alert: Alert; actions: AlertActions }): ReactNode {
  const { t } = useTranslation(["alerts", "shared"]);
  const filters = useFilters(useSearch({ from: "/shell/alerts/$id" }));
  const state = stateNames.find((name) => name === filters.values.state) ?? (alert.resolvedAt ? "ANY" : "OPEN");

  const columns: Column<AlertItem>[] = [
    {
      header: t("items.name"),
      cell: (item) => (
        <Text fw={600} miw={100}>
          <ItemLink item={item} />
        </Text>
      ),
    },
    { header: t("items.error"), cell: (item) => (item.errorCode || item.detail ? <ItemError item={item} /> : "–") },
    { header: t("items.since"), cell: (item) => <Time value={item.openedAt} /> },
    { header: t("shared:status"), cell: (item) => <ItemStatus item={item} /> },
    { header: t("shared:actions"), kind: "actions", cell: (item) => actions.cancelButton(alert, item) },
  ];

  return (
    <Section
      title={t("items.title")}
      controls={<StateSwitch value={state} onChange={(value) => filters.set("state", value)} />}
    >
      <PagedTable
        label={t("items.title")}
        method={AdminService.method.listAlertItems}
        request={{ alertId: alert.id, state: AlertState[state] }}
        rows={({ items }) => items}
        rowKey={({ id }) => id}
        columns={columns}
        empty={<Empty title={t("shared:noMatches")} />}
      />
    </Section>
  );
}

function ItemStatus({ item: { resolvedAt, acknowledgedBy } }: { item: AlertItem }): ReactNode {
  const { t } = useTranslation("alerts");

  if (!resolvedAt) {
    return <StatusBadge tone="warning">{t("state.OPEN")}</StatusBadge>;
  }

  return (
    <>
      {acknowledgedBy ? t("acknowledgedBy", { name: acknowledgedBy }) : t("tone.quiet")}
      <Text size="xs" c="dimmed">
        <Time value={resolvedAt} />
      </Text>
    </>
  );
}
