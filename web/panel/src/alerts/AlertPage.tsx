import { useQuery } from "@connectrpc/connect-query";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { type Alert, AlertKind } from "@dakik/client/admin/v1/alert";
import { Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { parseId } from "../shared/id";
import { useApiLanguage } from "../shared/language";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { Time } from "../shared/Time";
import { AlertLinks } from "./AlertLinks";
import { AlertBadge } from "./AlertStatus";
import { ItemTable } from "./ItemTable";
import { kindNames } from "./names";
import { useAlertActions } from "./useAlertActions";

export function AlertPage(): ReactNode {
  const { t } = useTranslation("alerts");
  const { id } = useParams({ from: "/shell/alerts/$id" });
  const request = { id: parseId(id), language: useApiLanguage() };
  const query = useQuery(AdminService.method.getAlert, request, { placeholderData: keepPreviousData });
  const actions = useAlertActions();
  const alert = query.data?.alert;

  return (
    <>
      <PageHeader
        title={t("numbered", { id })}
        badge={alert && <AlertBadge alert={alert} />}
        above={
          <TextLink to="/alerts" fz="sm">
            {t("title")}
          </TextLink>
        }
      >
        {alert && <AlertLinks alert={alert} />}
        {alert && actions.acknowledgeButton(alert)}
      </PageHeader>

      <QueryState query={query}>
        {({ alert }) =>
          alert && (
            <Stack>
              <Summary alert={alert} />
              <ItemTable alert={alert} actions={actions} />
            </Stack>
          )
        }
      </QueryState>

      {actions.dialog}
    </>
  );
}

function Summary({ alert }: { alert: Alert }): ReactNode {
  const { t } = useTranslation("alerts");
  const kind = kindNames.find((name) => AlertKind[name] === alert.kind);

  return (
    <Card title={alert.summary}>
      {!alert.resolvedAt && <Text>{alert.advice}</Text>}

      <DescriptionList>
        <DescriptionItem label={t("kindLabel")}>{kind ? t(`kind.${kind}`) : "–"}</DescriptionItem>
        <DescriptionItem label={t("opened")}>
          <Time value={alert.openedAt} />
        </DescriptionItem>
        <DescriptionItem label={t(alert.resolvedAt ? "resolved" : "resolves")}>
          {alert.resolvedAt ? (
            <Time value={alert.resolvedAt} />
          ) : (
            t(alert.needsAcknowledgement ? "whenAcknowledged" : "whenCauseEnds")
          )}
        </DescriptionItem>
        {alert.acknowledgedBy && <DescriptionItem label={t("acknowledger")}>{alert.acknowledgedBy}</DescriptionItem>}
      </DescriptionList>
    </Card>
  );
}
