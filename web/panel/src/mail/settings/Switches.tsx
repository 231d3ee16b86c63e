import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { RunStatus } from "@dakik/client/notification/v1/run";
import { SettingsSchema } from "@dakik/client/notification/v1/settings";
import { Alert, Box, Button, Divider, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { QueryState } from "../../shared/QueryState";
import { StatusBadge } from "../../shared/StatusBadge";
import { countsOf } from "../day/stage";
import type { Setup } from "../useSetup";

const { listRuns, updateSettings } = NotificationService.method;

const switches = {
  enabled: { words: "sending", tones: { on: "good", off: "bad" } },
  autoApprove: { words: "auto", tones: { on: "warning", off: "quiet" } },
} as const;

/** The kill switch and auto-approve. They are buttons that ask, and no part of the form, so that neither flips in passing. */
export function Switches({ setup }: { setup: Setup }): ReactNode {
  return (
    <Paper withBorder p="md">
      <Stack>
        <Switch name="enabled" setup={setup} />
        <Divider />
        <Switch name="autoApprove" setup={setup} />
      </Stack>
    </Paper>
  );
}

function Switch({ name, setup }: { name: keyof typeof switches; setup: Setup }): ReactNode {
  const { t } = useTranslation("mail");
  const { words, tones } = switches[name];
  const state = setup.settings[name] ? "on" : "off";
  const opposite = state === "on" ? "off" : "on";

  // Fixed when the dialog opens, so that somebody else's flip cannot turn its question round.
  const [wanted, setWanted] = useState<"on" | "off">();

  return (
    <Group justify="space-between">
      <Box flex="1 1 18rem">
        <Group gap="xs" mb={4}>
          <Title order={2}>{t(`${words}.title`)}</Title>
          <StatusBadge tone={tones[state]}>{t(`settings.${state}`)}</StatusBadge>
        </Group>
        <Text c="dimmed">{t(`${words}.hint`)}</Text>
      </Box>

      <Button variant="default" onClick={() => setWanted(opposite)}>
        {t(`${words}.${opposite}.open`)}
      </Button>

      {wanted && (
        <ConfirmDialog
          method={updateSettings}
          request={{
            settings: { [name]: wanted === "on" },
            updateMask: { paths: [SettingsSchema.field[name].name] },
            etag: setup.settings.etag,
          }}
          title={t(`${words}.${wanted}.title`)}
          confirm={t(`${words}.${wanted}.open`)}
          done={t("edit.saved")}
          danger={tones[wanted] === "bad"}
          onClose={() => setWanted(undefined)}
        >
          <Text>{t(`${words}.${wanted}.warning`)}</Text>
          {wanted === "on" && (
            <Released setup={{ ...setup, settings: { ...setup.settings, [name]: true } }} name={name} />
          )}
        </ConfirmDialog>
      )}
    </Group>
  );
}

/** Says whose mails are let go by the settings as they would then be. */
function Released({ name, setup: { settings, readiness } }: { name: keyof typeof switches; setup: Setup }): ReactNode {
  const { t } = useTranslation("mail");

  // No day keeps its people for longer.
  const days = useQuery(listRuns, { pageSize: 62 });

  return (
    <QueryState query={days}>
      {({ runs }) => {
        const held = runs
          .filter((run) => name === "enabled" && run.approvedAt && !run.purgedAt)
          .reduce((sum, run) => sum + countsOf(run).pending, 0);

        const today = runs.find((run) => run.date === readiness.today);
        const undecided = !today || today.status === RunStatus.PENDING_APPROVAL;
        const atOnce = settings.enabled && settings.autoApprove && readiness.notificationDue && undecided;

        return (
          (held > 0 || atOnce) && (
            <Alert color="yellow" icon={<TriangleAlert size={18} />}>
              {held > 0 && <Text>{t("settings.held", { count: held })}</Text>}
              {atOnce && <Text>{t("settings.atOnce")}</Text>}
              {atOnce && today && <Text>{t("approve.count", { count: countsOf(today).pending })}</Text>}
            </Alert>
          )
        );
      }}
    </QueryState>
  );
}
