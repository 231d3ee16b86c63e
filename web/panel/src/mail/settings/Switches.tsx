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
import type { MailConfig } from "../useMailConfig";

const { listRuns, updateSettings } = NotificationService.method;

const switches = {
  enabled: { textKey: "sending", tones: { on: "good", off: "bad" } },
  autoApprove: { textKey: "auto", tones: { on: "warning", off: "quiet" } },
} as const;

/** The kill switch and auto-approve. Each has its own confirmation, outside the form, so that neither changes by accident. */
export function Switches({ config }: { config: MailConfig }): ReactNode {
  return (
    <Paper withBorder p="md">
      <Stack>
        <Switch name="enabled" config={config} />
        <Divider />
        <Switch name="autoApprove" config={config} />
      </Stack>
    </Paper>
  );
}

function Switch({ name, config }: { name: keyof typeof switches; config: MailConfig }): ReactNode {
  const { t } = useTranslation("mail");
  const { textKey, tones } = switches[name];
  const state = config.settings[name] ? "on" : "off";
  const opposite = state === "on" ? "off" : "on";

  // Fixed when the dialog opens, so that somebody else's flip cannot reverse what it asks.
  const [wanted, setWanted] = useState<"on" | "off">();

  return (
    <Group justify="space-between">
      <Box flex="1 1 18rem">
        <Group gap="xs" mb={4}>
          <Title order={2}>{t(`${textKey}.title`)}</Title>
          <StatusBadge tone={tones[state]}>{t(`settings.${state}`)}</StatusBadge>
        </Group>
        <Text c="dimmed">{t(`${textKey}.hint`)}</Text>
      </Box>

      <Button variant="default" onClick={() => setWanted(opposite)}>
        {t(`${textKey}.${opposite}.open`)}
      </Button>

      {wanted && (
        <ConfirmDialog
          method={updateSettings}
          request={{
            settings: { [name]: wanted === "on" },
            updateMask: { paths: [SettingsSchema.field[name].name] },
            etag: config.settings.etag,
          }}
          title={t(`${textKey}.${wanted}.title`)}
          confirm={t(`${textKey}.${wanted}.open`)}
          done={t("edit.saved")}
          danger={tones[wanted] === "bad"}
          onClose={() => setWanted(undefined)}
        >
          <Text>{t(`${textKey}.${wanted}.warning`)}</Text>
          {wanted === "on" && (
            <PendingMailWarning config={{ ...config, settings: { ...config.settings, [name]: true } }} name={name} />
          )}
        </ConfirmDialog>
      )}
    </Group>
  );
}

/** Warns of the mails that the changed settings would send. */
function PendingMailWarning({
  name,
  config: { settings, readiness },
}: {
  name: keyof typeof switches;
  config: MailConfig;
}): ReactNode {
  const { t } = useTranslation("mail");

  // No day keeps its people for longer.
  const days = useQuery(listRuns, { pageSize: 62 });

  return (
    <QueryState query={days}>
      {({ runs }) => {
        const pendingCount = runs
          .filter((run) => name === "enabled" && run.approvedAt && !run.purgedAt)
          .reduce((sum, run) => sum + countsOf(run).pending, 0);

        const today = runs.find((run) => run.date === readiness.today);
        const undecided = !today || today.status === RunStatus.PENDING_APPROVAL;
        const sendsNow = settings.enabled && settings.autoApprove && readiness.notificationDue && undecided;

        return (
          (pendingCount > 0 || sendsNow) && (
            <Alert color="yellow" icon={<TriangleAlert size={18} />}>
              {pendingCount > 0 && <Text>{t("settings.held", { count: pendingCount })}</Text>}
              {sendsNow && <Text>{t("settings.atOnce")}</Text>}
              {sendsNow && today && <Text>{t("approve.count", { count: countsOf(today).pending })}</Text>}
            </Alert>
          )
        );
      }}
    </QueryState>
  );
}
