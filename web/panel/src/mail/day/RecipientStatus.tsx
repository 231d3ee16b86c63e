import { ExclusionReason, type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Stack, Text } from "@mantine/core";
import { t } from "i18next";
import type { ReactNode } from "react";
import { formatTime } from "../../shared/format";
import { StatusBadge, type Tone } from "../../shared/StatusBadge";
import type { en } from "../en";
import { isClosed } from "./run";

export type StatusName = Exclude<keyof typeof RecipientStatus, "UNSPECIFIED">;

const tones: Record<StatusName, Tone> = {
  PENDING: "waiting",
  SENDING: "busy",
  SENT: "good",
  REJECTED: "bad",
  UNKNOWN: "warning",
  EXCLUDED: "quiet",
};

export const statusNames = Object.keys(tones) as StatusName[];

export function statusLabel(status: StatusName, run: Run): string {
  if (status === "PENDING" && isClosed(run)) {
    return t(run.outcomeUnknown ? "mail:person.mayHaveBeenMailed" : "mail:person.notMailed");
  }

  return t(`mail:person.${status}`);
}

/** What has become of a person's mail, and why. */
export function Outcome({ person, run }: { person: Recipient; run: Run }): ReactNode {
  const status = RecipientStatus[person.status] as StatusName;
  const remark = remarkOn(person, run);
  const closedTone = run.outcomeUnknown ? "warning" : "quiet";

  return (
    <Stack gap={2} align="flex-start">
      <StatusBadge tone={status === "PENDING" && isClosed(run) ? closedTone : tones[status]}>
        {statusLabel(status, run)}
      </StatusBadge>
      {remark && <Text size="xs">{remark}</Text>}
      {status === "PENDING" && person.earlierOutcomeUnknown && <Text size="xs">{t("mail:people.earlierUnknown")}</Text>}
    </Stack>
  );
}

function remarkOn(
  { status, exclusionReason, attempts, resends, retryAt, dryRun }: Recipient,
  run: Run,
): string | undefined {
  if (status === RecipientStatus.EXCLUDED) {
    return t(`mail:reason.${ExclusionReason[exclusionReason] as keyof typeof en.reason}`);
  }

  if (status === RecipientStatus.PENDING && attempts > 0 && !isClosed(run)) {
    if (retryAt) {
      return t("mail:people.retryAt", { when: formatTime(retryAt, { timeStyle: "short" }) });
    }

    return t(attempts > resends ? "mail:people.retrying" : "mail:people.queuedAgain");
  }

  return dryRun ? t("mail:people.dryRun") : undefined;
}
