import type { Roster } from "@dakik/client/notification/v1/roster";
import { Alert } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Counts } from "../../shared/Counts";

export function RosterCounts({ roster }: { roster: Roster }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Counts
      counts={[
        [t("roster.people"), roster.peopleCount],
        [t("roster.noAddress"), roster.noAddressCount],
        [t("roster.onLeapDay"), roster.leapDayCount],
      ]}
    />
  );
}

/** Says that a staff service is asked in the roster's place. */
export function RosterUnusedAlert(): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Alert role="status" color="yellow" icon={<TriangleAlert size={18} />} py="xs">
      {t("roster.unused")}
    </Alert>
  );
}
