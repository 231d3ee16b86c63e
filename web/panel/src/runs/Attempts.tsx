import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { type Attempt, AttemptOutcome, type Run } from "@dakik/client/automation/v1/run";
import { Group, Text, Timeline } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatDuration } from "../shared/format";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";
import { Failure } from "./RunReason";

const tones = {
  UNSPECIFIED: "quiet",
  IN_FLIGHT: "busy",
  SUCCEEDED: "good",
  FAILED: "bad",
  TIMED_OUT: "warning",
} as const;

export function Attempts({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("runs");

  if (run.attempts.length === 0) {
    return <Text c="dimmed">{t("neverSent")}</Text>;
  }

  return (
    <>
      {run.holdId > 0n && run.attempt > run.attempts.length && (
        <Text c="dimmed" mb="sm">
          {t("latestAttempts", { total: run.attempt })}
        </Text>
      )}

      <Timeline role="list" bulletSize={12} lineWidth={2}>
        {run.attempts.map((attempt) => (
          <Timeline.Item key={attempt.attempt} role="listitem">
            <AttemptItem attempt={attempt} />
          </Timeline.Item>
        ))}
      </Timeline>
    </>
  );
}

function AttemptItem({ attempt }: { attempt: Attempt }): ReactNode {
  const { t } = useTranslation("runs");
  const { sentAt, endedAt, lateResult: late } = attempt;
  const outcome = AttemptOutcome[attempt.outcome] as keyof typeof tones;

  const since = (time?: Timestamp): string | undefined =>
    time && sentAt && formatDuration(timestampMs(time) - timestampMs(sentAt), 2);

  return (
    <>
      <Group gap="0 0.5rem" mt={-4}>
        <Text fw={600}>{t("attempt", { number: attempt.attempt })}</Text>
        <StatusBadge tone={tones[outcome]}>{t(`outcome.${outcome}`)}</StatusBadge>
        <Text c="dimmed">
          <Time value={sentAt} />
          {endedAt && ` · ${since(endedAt)}`}
        </Text>
      </Group>

      {attempt.errorCode && (
        <Text mt={4}>
          <Failure of={attempt} />
        </Text>
      )}

      {late && (
        <Text mt={4}>
          <b>
            {t(late.outcome === AttemptOutcome.SUCCEEDED ? "lateSuccess" : "lateFailure", {
              after: since(late.receivedAt),
            })}
          </b>{" "}
          {late.errorCode && <Failure of={late} />}
        </Text>
      )}
    </>
  );
}
