import type { Hold, HoldProgress } from "@dakik/client/automation/v1/hold";
import { Progress, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { Counts } from "../shared/Counts";
import { deviceCount, unconfirmedCount } from "./progress";

const parts = [
  { name: "confirmed", color: "green" },
  { name: "pending", color: "orange" },
  { name: "failed", color: "red" },
] as const;

export function ProgressCard({ hold, progress }: { hold: Hold; progress: HoldProgress }): ReactNode {
  const { t } = useTranslation("holds");
  const total = deviceCount(progress);
  const count = unconfirmedCount(progress);

  return (
    <Card title={t("progress.title")}>
      <Text role="status" fw={600} size="md">
        {t(total === 0 ? "progress.none" : count === 0 ? "progress.all" : "progress.some", { count })}
      </Text>

      <Progress.Root size="lg" aria-hidden>
        {parts.map(
          ({ name, color }) =>
            progress[name] > 0 && (
              // One device among 100,000 must still show.
              <Progress.Section key={name} value={(100 * progress[name]) / total} color={color} miw={6} />
            ),
        )}
      </Progress.Root>

      <Counts counts={parts.map(({ name }) => [t(`progress.${name}`), progress[name]])} />
      {hold.active && progress.pending > 0 && <Text c="dimmed">{t("progress.pendingHint")}</Text>}
      {progress.failed > 0 && <Text c="dimmed">{t("progress.failedHint")}</Text>}
    </Card>
  );
}
