import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { QueryState } from "../../shared/QueryState";
import { Health } from "../Health";
import { MailHeader } from "../MailHeader";
import { useSetup } from "../useSetup";
import { SettingsForm } from "./SettingsForm";
import { Switches } from "./Switches";

export function SettingsPage(): ReactNode {
  const query = useSetup();

  return (
    <>
      <MailHeader section="settings" />

      <QueryState query={query}>
        {(setup) => (
          <Stack maw={860}>
            <Health />
            <Switches setup={setup} />
            <SettingsForm settings={setup.settings} />
          </Stack>
        )}
      </QueryState>
    </>
  );
}
