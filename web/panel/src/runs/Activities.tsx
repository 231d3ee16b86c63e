import type { Activity } from "@dakik/client/automation/v1/device";
import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";
import { RunLink } from "./RunReason";

interface Props {
  activities: Activity[];
  /** Leaves out the times and the runs, as a list must. */
  brief?: boolean;
}

/** What is on, and what only may be. */
export function Activities({ activities, brief }: Props): ReactNode {
  const { t } = useTranslation("runs");

  return (
    <Stack component="ul" gap={brief ? 4 : "sm"} m={0} p={0} style={{ listStyle: "none" }}>
      {activities.map((activity) => (
        <li
          key={`${activity.runId} ${activity.confirmed} ${activity.commandType} ${JSON.stringify(activity.commandPayload)}`}
        >
          <Group gap="0 0.5rem">
            <StatusBadge tone={activity.confirmed ? "busy" : "warning"}>
              {t(activity.confirmed ? "activities.on" : "activities.mayBeOn")}
            </StatusBadge>
            <Text>
              <CommandText of={activity} brief={brief} />
            </Text>
          </Group>

          {!brief && <Details activity={activity} />}
        </li>
      ))}
    </Stack>
  );
}

function Details({ activity: { runId, startedAt, endsAt, confirmed } }: { activity: Activity }): ReactNode {
  const { t } = useTranslation("runs");

  return (
    <>
      <Text c="dimmed">
        {runId > 0n && (
          <>
            <RunLink id={runId} /> ·{" "}
          </>
        )}
        {t("activities.sent")} <Time value={startedAt} /> ·{" "}
        {endsAt ? (
          <>
            {t("activities.ends")} <Time value={endsAt} />
          </>
        ) : (
          t("activities.endless")
        )}
      </Text>
      {!confirmed && <Text>{t("activities.unanswered")}</Text>}
    </>
  );
}
