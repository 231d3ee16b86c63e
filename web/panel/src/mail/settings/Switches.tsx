import { Box, Button, Divider, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../../shared/StatusBadge";
import type { MailConfig } from "../useMailConfig";
import { type SwitchName, SwitchOffDialog, SwitchOnDialog, switchTexts } from "./SwitchDialogs";

const tones = {
  enabled: { on: "good", off: "bad" },
  autoApprove: { on: "warning", off: "quiet" },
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

function Switch({ name, config }: { name: SwitchName; config: MailConfig }): ReactNode {
  const { t } = useTranslation("mail");
  const textKey = switchTexts[name];
  const state = config.settings[name] ? "on" : "off";
  const opposite = state === "on" ? "off" : "on";

  // Fixed when the dialog opens, so that somebody else's flip cannot reverse what it asks.
  const [wanted, setWanted] = useState<"on" | "off">();

  return (
    <Group justify="space-between">
      <Box flex="1 1 18rem">
        <Group gap="xs" mb={4}>
          <Title order={2}>{t(`${textKey}.title`)}</Title>
          <StatusBadge tone={tones[name][state]}>{t(`settings.${state}`)}</StatusBadge>
        </Group>
        <Text c="dimmed">{t(`${textKey}.hint`)}</Text>
      </Box>

      <Button variant="default" onClick={() => setWanted(opposite)}>
        {t(`${textKey}.${opposite}.open`)}
      </Button>

      {wanted === "on" && <SwitchOnDialog name={name} config={config} onClose={() => setWanted(undefined)} />}
      {wanted === "off" && <SwitchOffDialog name={name} onClose={() => setWanted(undefined)} />}
    </Group>
  );
}
