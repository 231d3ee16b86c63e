import type { FailingDuty } from "@dakik/client/notification/v1/failing_duty";
import { Prerequisite } from "@dakik/client/notification/v1/settings";
import { Alert, List, Text } from "@mantine/core";
import { CircleAlert, FlaskConical, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatTime } from "../shared/format";
import type { en } from "./en";
import { useMailConfig } from "./useMailConfig";

/** What keeps mails from going: something not set up, a failing duty, or a dry run. */
export function HealthAlerts(): ReactNode {
  const { t } = useTranslation("mail");
  const readiness = useMailConfig().data?.readiness;

  return (
    <>
      {readiness && readiness.missing.length > 0 && (
        <Alert role="status" color="blue" icon={<Wrench size={18} />} title={t("health.missing")}>
          <List size="sm">
            {readiness.missing.map((one) => (
              <List.Item key={one}>{t(`health.needs.${Prerequisite[one] as keyof typeof en.health.needs}`)}</List.Item>
            ))}
          </List>
        </Alert>
      )}

      <FailingDuties />

      {readiness?.dryRun && <DryRun>{t("health.dryRun")}</DryRun>}
    </>
  );
}

export function DryRun({ children }: { children: ReactNode }): ReactNode {
  return (
    <Alert role="status" color="blue" icon={<FlaskConical size={18} />} py="xs">
      {children}
    </Alert>
  );
}

export function FailingDuties(): ReactNode {
  return useMailConfig().data?.failingDuties.map((duty) => <Failure key={duty.duty} duty={duty} />);
}

function Failure({ duty }: { duty: FailingDuty }): ReactNode {
  const { t } = useTranslation("mail");
  const title = t(`health.duty.${duty.duty as keyof typeof en.health.duty}`);
  const since = duty.firstFailedAt && formatTime(duty.firstFailedAt, { timeStyle: "short" });

  return (
    <Alert role="status" color="red" icon={<CircleAlert size={18} />} title={title}>
      <Text>{t("health.failures", { count: duty.failures, since })}</Text>
      <Text size="xs" ff="monospace" lang="en" mt={4} style={{ overflowWrap: "anywhere" }}>
        {duty.lastError}
      </Text>
    </Alert>
  );
}
