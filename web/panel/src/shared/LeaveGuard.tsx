import { Button, Group, Stack, Text } from "@mantine/core";
import { type ShouldBlockFn, useBlocker } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "./Dialog";

const leavesPage: ShouldBlockFn = ({ current, next }) => current.pathname !== next.pathname;

/** Asks before a link, the back button or a reload drops what was typed. Render it while there is some. */
export function LeaveGuard({ warning }: { warning?: string }): ReactNode {
  const { t } = useTranslation();
  const blocker = useBlocker({ shouldBlockFn: leavesPage, withResolver: true });

  if (blocker.status === "idle") {
    return null;
  }

  return (
    <Dialog title={t("unsaved.title")} onClose={blocker.reset}>
      <Stack>
        <Text>{warning ?? t("unsaved.warning")}</Text>

        <Group justify="flex-end" gap="xs">
          <Button variant="default" data-autofocus onClick={blocker.reset}>
            {t("unsaved.stay")}
          </Button>
          <Button color="red" onClick={blocker.proceed}>
            {t("unsaved.leave")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
