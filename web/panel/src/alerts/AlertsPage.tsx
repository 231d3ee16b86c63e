import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { AlertKind, AlertState } from "@dakik/client/admin/v1/alert";
import { Paper } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter } from "../shared/FilterBar";
import { useApiLanguage } from "../shared/language";
import { ButtonLink } from "../shared/links";
import { Paged } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { useFilters } from "../shared/search";
import { AlertRow } from "./AlertRow";
import { NoticeList } from "./NoticeRow";
import { kindNames, stateNames } from "./names";
import { StateSwitch } from "./StateSwitch";
import { useAlertActions } from "./useAlertActions";

const { listAlerts, listSubscriptions } = AdminService.method;

export function AlertsPage(): ReactNode {
  const { t } = useTranslation(["alerts", "shared", "subscriptions"]);
  const can = useCan();
  const language = useApiLanguage();
  const actions = useAlertActions();
  const filters = useFilters(useSearch({ from: "/shell/alerts" }));
  const state = stateNames.find((name) => name === filters.values.state) ?? "OPEN";
  const kind = kindNames.find((name) => name === filters.values.kind);

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(listSubscriptions) && (
          <ButtonLink to="/subscriptions" variant="default">
            {t("subscriptions:title")}
          </ButtonLink>
        )}
      </PageHeader>

      <FilterBar filters={filters}>
        <StateSwitch value={state} onChange={(value) => filters.set("state", value === "OPEN" ? null : value)} />
        <SelectFilter
          filters={filters}
          name="kind"
          label={t("kindLabel")}
          data={kindNames.map((name) => ({ value: name, label: t(`kind.${name}`) }))}
        />
      </FilterBar>

      <Paged method={listAlerts} request={{ state: AlertState[state], kind: kind && AlertKind[kind], language }}>
        {({ alerts }) =>
          alerts.length === 0 ? (
            <Empty icon={BellOff} title={t(kind ? "shared:noMatches" : `empty.${state}`)} />
          ) : (
            <Paper withBorder p="md">
              <NoticeList label={t("title")}>
                {alerts.map((alert) => (
                  <AlertRow key={alert.id} alert={alert} actions={actions} />
                ))}
              </NoticeList>
            </Paper>
          )
        }
      </Paged>

      {actions.dialog}
    </>
  );
}
