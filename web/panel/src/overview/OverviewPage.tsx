import { useQuery } from "@connectrpc/connect-query";
import { AdminService, type GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";
import { Loading, QueryState } from "../shared/QueryState";
import { AlertsCard } from "./AlertsCard";
import { BrokersCard } from "./BrokersCard";
import { Charts } from "./Charts";
import { FirstSteps, useIsEmptyInstall } from "./FirstSteps";
import { LeaderCard } from "./LeaderCard";
import classes from "./OverviewPage.module.css";
import { SubscribeHint } from "./SubscribeHint";
import { TargetCards } from "./TargetCards";
import { TodaysMail } from "./TodaysMail";
import { useToday } from "./useToday";
import { WriteOffNotice } from "./WriteOffNotice";

export function OverviewPage(): ReactNode {
  const { t } = useTranslation("overview");
  const status = useQuery(AdminService.method.getStatus, {});

  return (
    <>
      <PageHeader title={t("title")} />
      <QueryState query={status}>
        {(data) => (
          <>
            {data.database?.writeOff && <WriteOffNotice writeOff={data.database.writeOff} />}
            <Overview status={data} stale={status.isError} />
          </>
        )}
      </QueryState>
    </>
  );
}

function Overview({ status, stale }: { status: GetStatusResponse; stale: boolean }): ReactNode {
  const today = useToday();
  const emptyInstall = useIsEmptyInstall();

  if (emptyInstall === undefined) {
    return <Loading />;
  }

  return (
    <Stack>
      <SubscribeHint />

      <div className={classes.top}>
        <div className={classes.column}>
          <AlertsCard status={status} stale={stale} today={today} fallback={emptyInstall && <FirstSteps />} />
        </div>

        <div className={classes.column}>
          {today.isEnabled && <TodaysMail today={today} />}
          <LeaderCard status={status} />
          {status.brokers.length > 0 && <BrokersCard brokers={status.brokers} />}
        </div>
      </div>

      <TargetCards targets={status.targets} />
      {status.targets && !emptyInstall && <Charts targets={status.targets} />}
    </Stack>
  );
}
