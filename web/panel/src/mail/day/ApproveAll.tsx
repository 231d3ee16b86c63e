import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Box, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { FormDialog } from "../../shared/FormDialog";
import { showLateFailure, useStillShown } from "../../shared/lateOutcome";
import { clientOf } from "../../shared/queries";
import { LargeDayAlert, SendTime } from "./DaySummary";
import { formatNearDay, rangesOf } from "./dates";
import { countsOf } from "./run";

/** One confirmation for all the days that wait, when there are several. */
export function ApproveAll({ waiting }: { waiting: Run[] }): ReactNode {
  const { t } = useTranslation("mail");

  // Fixed when the dialog opens, so that a day which is prepared meanwhile is not approved unseen.
  const [asked, setAsked] = useState<Run[]>();
  const people = waiting.reduce((sum, run) => sum + countsOf(run).pending, 0);

  return (
    <>
      {waiting.length > 1 && (
        <Paper withBorder p="md" bg="var(--mantine-primary-color-light)">
          <Group justify="space-between">
            <Box flex="1 1 16rem">
              <Text size="lg" fw={600} lh={1.35} mb={4}>
                {t("approveAll.waiting", { days: waiting.length, people })}
              </Text>
              <Text>{t("approveAll.hint")}</Text>
            </Box>

            <Button w={{ base: "100%", sm: "auto" }} h={{ base: 44, sm: 36 }} onClick={() => setAsked(waiting)}>
              {t("approveAll.open", { days: waiting.length })}
            </Button>
          </Group>
        </Paper>
      )}

      {asked && <ApproveAllDialog runs={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function ApproveAllDialog({ runs, onClose }: { runs: Run[]; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const queryClient = useQueryClient();
  const shown = useStillShown();
  const days = runs.length;

  const approval = useMutation({
    mutationFn: () => approveEach(runs),
    onSuccess: (approved) => {
      notifications.show(
        approved === days
          ? { message: t("approveAll.done", { days }) }
          : { message: t("approveAll.partly", { approved, days }), color: "yellow", autoClose: false },
      );

      if (shown.current) {
        onClose();
      }
    },
    onError: (error) => shown.current || showLateFailure(error),
    onSettled: () => void queryClient.invalidateQueries(),
  });

  return (
    <FormDialog
      title={t("approveAll.title", { days })}
      confirm={t("approveAll.open", { days })}
      pending={approval.isPending}
      feedback={<ErrorAlert error={approval.error} />}
      onConfirm={() => approval.isPending || approval.mutate()}
      onClose={onClose}
    >
      <Stack component="ul" gap="sm" m={0} p={0}>
        {runs.map((run) => (
          <Stack component="li" key={run.date} gap={2}>
            <Text fw={600}>{t("approveAll.day", { day: formatNearDay(run.date), count: countsOf(run).pending })}</Text>
            <Text c="dimmed">
              <SendTime run={run} />
            </Text>
            <LargeDayAlert run={run} />
          </Stack>
        ))}
      </Stack>

      <Text>{t("approve.final")}</Text>
    </FormDialog>
  );
}

/** Returns how many of the days were still undecided. A range holds only these days, so no other is approved with them. */
async function approveEach(runs: Run[]): Promise<number> {
  let count = 0;

  for (const { first, last } of rangesOf(runs.map((run) => run.date))) {
    count += (await clientOf(NotificationService).approveRun({ date: first, lastDate: last })).approved.length;
  }

  return count;
}
