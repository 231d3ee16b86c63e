import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import { SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { DescriptionItem } from "../shared/DescriptionList";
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
        <DescriptionItem label={t("leader.replica")}>{leader?.replica ?? "–"}</DescriptionItem>
        <DescriptionItem label={t("leader.since")}>
          <Time value={leader?.since} relative />
        </DescriptionItem>
        <DescriptionItem label={t("leader.term")}>{leader ? formatNumber(leader.term) : "–"}</DescriptionItem>
        <DescriptionItem label={t("leader.version")}>{version}</DescriptionItem>
      </SimpleGrid>
    </Card>
  );
}
