import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import { SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { Fact } from "../shared/Facts";
import { formatNumber } from "../shared/format";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";

export function LeaderCard({ status: { leader, version } }: { status: GetStatusResponse }): ReactNode {
  const { t } = useTranslation("overview");
  const badge = (
    <StatusBadge tone={leader ? "good" : "bad"}>{t(leader ? "leader.present" : "leader.absent")}</StatusBadge>
  );

  return (
    <Card id="leader" title={t("leader.title")} aside={badge}>
      <SimpleGrid component="dl" cols={2} m={0} verticalSpacing="xs">
        <Fact label={t("leader.replica")}>{leader?.replica ?? "–"}</Fact>
        <Fact label={t("leader.since")}>
          <Time value={leader?.since} relative />
        </Fact>
        <Fact label={t("leader.term")}>{leader ? formatNumber(leader.term) : "–"}</Fact>
        <Fact label={t("leader.version")}>{version}</Fact>
      </SimpleGrid>
    </Card>
  );
}
