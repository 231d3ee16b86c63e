import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { QueryState } from "../../shared/QueryState";
import { HealthAlerts } from "../HealthAlerts";
import { MailHeader } from "../MailHeader";
import { useMailConfig } from "../useMailConfig";
import { SettingsForm } from "./SettingsForm";
import { Switches } from "./Switches";

export function SettingsPage(): ReactNode {
  const query = useMailConfig();

  return (
    <>
      <MailHeader section="settings" />

      <QueryState query={query}>
        {(config) => (
          <Stack maw={860}>
            <HealthAlerts />
            <Switches config={config} />
            <SettingsForm settings={config.settings} today={config.readiness.today} />
          </Stack>
        )}
      </QueryState>
    </>
  );
}
