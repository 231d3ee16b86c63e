import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Alert, Progress, Text } from "@mantine/core";
import { CircleAlert, CircleHelp } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { Counts } from "../../shared/Counts";
import { TextLink } from "../../shared/links";
import { type StatusName, statusLabel, statusNames } from "./RecipientStatus";
import { countsOf } from "./run";

/** How many people are in each state, and how far the sending has come. */
export function DayCounts({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const counts = countsOf(run);
  const toMail = counts.total - counts.excluded;
  const done = counts.sent + counts.rejected + counts.unknown;

  // The one being mailed comes and goes between refreshes, and would make the row jump.
  const shown: Partial<Record<StatusName, number>> = {
    PENDING: counts.pending + counts.sending,
    SENT: counts.sent,
    REJECTED: counts.rejected,
    UNKNOWN: counts.unknown,
    EXCLUDED: counts.excluded,
  };

  return (
    <>
      {run.approvedAt && run.due && done < toMail && (
        <div>
          <Progress value={(100 * done) / toMail} aria-label={t("day.progress")} />
          <Text size="xs" c="dimmed" mt={4}>
            {t("day.progressed", { done, total: toMail })}
          </Text>
        </div>
      )}

      {counts.total > 0 && (
        <Counts
          counts={statusNames
            .filter((status) => shown[status])
            .map((status) => [statusLabel(status, run), shown[status] ?? 0])}
        />
      )}
    </>
  );
}

/** Says what a rejection and an unknown outcome mean, and leads to those people. */
export function DeliveryAlerts({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const { rejected, unknown } = countsOf(run);

  return (
    <>
      {rejected > 0 && (
        <Alert
          role="status"
          color="red"
          icon={<CircleAlert size={18} />}
          title={t("deliveryAlert.rejected", { count: rejected })}
        >
          {t("deliveryAlert.rejectedHint")} <ToPeople run={run} status="REJECTED" />
        </Alert>
      )}

      {unknown > 0 && (
        <Alert
          role="status"
          color="orange"
          icon={<CircleHelp size={18} />}
          title={t("deliveryAlert.unknown", { count: unknown })}
        >
          {t("deliveryAlert.unknownHint")} <ToPeople run={run} status="UNKNOWN" />
        </Alert>
      )}
    </>
  );
}

export function ToPeople({ run, status }: { run: Run; status: StatusName }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();

  return (
    can(NotificationService.method.listRecipients) &&
    !run.purgedAt && (
      <TextLink
        to="/mail/$date"
        params={{ date: run.date }}
        search={{ status }}
        hash="people"
        c="inherit"
        underline="always"
      >
        {t("deliveryAlert.show")}
      </TextLink>
    )
  );
}
