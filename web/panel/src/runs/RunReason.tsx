import { TriggerType, WaitReason } from "@dakik/client/automation/v1/run";
import { Code } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { Time } from "../shared/Time";
import { type RunProps, stateOf } from "./RunBadge";

/** Why a run waits, or why it ended without being carried out. Nothing for one that is going well. */
export function RunReason({ run, deviceRetired }: RunProps): ReactNode {
  const { t } = useTranslation("runs");
  const state = stateOf(run, deviceRetired);

  if ((state === "EXPIRED" || state === "MISSED") && run.limitName) {
    return t("why.neverItsTurn", { limit: run.limitName });
  }

  switch (state) {
    case "QUEUED":
      if (run.waitReason === WaitReason.ACTIVITY) {
        return t(run.holdId > 0n ? "why.pumpFirst" : "why.activity");
      }

      if (run.waitReason === WaitReason.BROKER) {
        return t("why.broker");
      }

      if (run.waitReason === WaitReason.LIMIT) {
        return t(run.limitGroup ? "why.limitInGroup" : "why.limit", { limit: run.limitName, group: run.limitGroup });
      }

      if (run.waitReason === WaitReason.WINDOW) {
        return (
          <>
            {t("why.window")} <Time value={run.nextAttemptAt} />
          </>
        );
      }

      return run.waitReason === WaitReason.DEVICE_BUSY ? (
        <>
          {t("why.busy")} <RunLink id={run.blockingRunId} />
        </>
      ) : (
        t("why.QUEUED")
      );
    case "RETRYING":
      return (
        <>
          {t("why.RETRYING")} <Time value={run.nextAttemptAt} relative /> · <Failure of={run} />
        </>
      );
    case "ON_HOLD":
    case "SENT_BEFORE_HOLD":
      // The server's message is the operator's reason, after the hold's number.
      return t("why.ON_HOLD", { reason: run.errorMessage.replace(/^hold \d+: /, "") });
    case "OUTSIDE_WINDOW":
      return t(run.origin === TriggerType.MANUAL ? "why.manualOutsideWindow" : "why.OUTSIDE_WINDOW");
    case "MISSED":
      // Only a write-off leaves it unknown whether a missed time was sent.
      return run.outcomeUnknown ? t("why.restored") : t("why.MISSED", { count: Number(run.missedCount) });
    case "FAILED":
      return run.errorCode === "RESTORED" ? t("why.restored") : <Failure of={run} />;
    case "SENT":
      return (run.holdId > 0n || run.attempt > 1) && t("why.SENT", { number: run.attempt });
    case "ACKED":
      return run.attempt > 1 && t("attempt", { number: run.attempt });
    default:
      return t(`why.${state}`);
  }
}

/** A device's error, in the device's words. */
export function Failure({ of }: { of: { errorCode: string; errorMessage: string } }): ReactNode {
  const { t } = useTranslation("runs");

  return (
    <>
      <Code>{of.errorCode}</Code> {of.errorCode === "ACK_TIMEOUT" ? t("why.timeout") : of.errorMessage}
    </>
  );
}

export function RunLink({ id }: { id: bigint }): ReactNode {
  const { t } = useTranslation("runs");

  return (
    <TextLink to="/runs/$id" params={{ id: String(id) }} style={{ whiteSpace: "nowrap" }}>
      {t("numbered", { id: String(id) })}
    </TextLink>
  );
}
