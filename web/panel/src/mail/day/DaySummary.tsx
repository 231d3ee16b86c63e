import { CancelReason, type Run, RunStage } from "@dakik/client/notification/v1/run";
import { Alert, Box, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge, type Tone } from "../../shared/StatusBadge";
import type { en } from "../en";
import { useMailConfig } from "../useMailConfig";
import { ToPeople } from "./DayCounts";
import { formatNearDay } from "./dates";
import { countsOf } from "./run";
import { useUpcoming } from "./useUpcoming";

type StageName = Exclude<keyof typeof RunStage, "UNSPECIFIED">;

const tones: Record<StageName, Tone> = {
  WAITING: "waiting",
  AUTOMATIC: "waiting",
  NOBODY: "quiet",
  APPROVED: "busy",
  PAUSED: "warning",
  SENDING: "busy",
  RETRYING: "warning",
  SENT: "good",
  PARTLY_SENT: "warning",
  UNFINISHED: "bad",
  CANCELLED: "quiet",
  UNKNOWN: "warning",
  MISSED: "warning",
};

function stageName(run: Run): StageName {
  return RunStage[run.stage] as StageName;
}

/** A day that has only just passed is lost already, and gets its reason at the next tick. */
function lossName(run: Run): keyof typeof en.lost {
  return CancelReason[run.cancelReason || CancelReason.NOT_APPROVED] as keyof typeof en.lost;
}

export function DayBadge({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const stage = stageName(run);

  return <StatusBadge tone={tones[stage]}>{t(`stage.${stage}`)}</StatusBadge>;
}

/** What the badge leaves unsaid, in a few words: why the day was lost, or that it needs a second look. */
export function DayRemark({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");

  if (run.stage === RunStage.MISSED) {
    return <Text size="xs">{t(`lost.${lossName(run)}`)}</Text>;
  }

  return run.stage === RunStage.WAITING && run.unusuallyLarge && <Text size="xs">{t("large.title")}</Text>;
}

/** The day's stage as a sentence, and what comes next. */
export function DaySummary({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const stage = stageName(run);
  const { total, pending, sending, sent } = countsOf(run);
  const count = stage === "SENT" || stage === "PARTLY_SENT" ? sent : pending + sending;

  return (
    <Box flex="1 1 16rem">
      <Text size="lg" fw={600} lh={1.35} mb={4}>
        {t(`summary.${stage}`, { count })}
      </Text>

      <Text c="dimmed">
        {(stage === "WAITING" || stage === "APPROVED" || stage === "PAUSED") && <SendTime run={run} />}
        {stage === "WAITING" && ` ${t("next.midnight")}`}
        {stage === "AUTOMATIC" && t("next.automatic")}
        {stage === "RETRYING" && (
          <>
            {t("next.retrying")} <ToPeople run={run} status="PENDING" />
          </>
        )}
        {stage === "UNKNOWN" && t("next.unknown")}
        {stage === "MISSED" && t(`lost.${lossName(run)}`)}
        {stage === "NOBODY" && t(total === 0 ? "next.empty" : "next.allExcluded")}
      </Text>
    </Box>
  );
}

/** When the day's mails go, given its approval. A viewer cannot read the time. */
export function SendTime({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const settings = useMailConfig().data?.settings;
  const upcoming = useUpcoming().data;

  if (!upcoming) {
    return null;
  }

  if (!upcoming.enabled) {
    return t("when.off");
  }

  if (run.due) {
    return t(run.approvedAt ? "when.atOnce" : "when.now");
  }

  if (run.passed) {
    return t("when.late");
  }

  const day = run.date === upcoming.today ? t("when.today") : t("when.on", { day: formatNearDay(run.date) });
  const time = settings
    ? t("when.at", { time: settings.notificationTime, zone: settings.timezone })
    : t("when.atSendingTime");

  return t(run.approvedAt ? "when.starts" : "when.onceApproved", { day, time });
}

export function LargeDayAlert({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    run.unusuallyLarge &&
    run.stage === RunStage.WAITING && (
      <Alert role="status" color="orange" icon={<TriangleAlert size={18} />} title={t("large.title")}>
        {t("large.hint")}
      </Alert>
    )
  );
}
