import type { Device } from "@dakik/client/automation/v1/device";
import { Alert, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Activities } from "../runs/Activities";
import { useHasOpenHoldRun } from "./useHasOpenHoldRun";

/** Shown before an address is replaced, if something is on or a hold's command is unanswered. */
export function OldControllerWarning({ device: { id, activities } }: { device: Device }): ReactNode {
  const { t } = useTranslation("devices");
  const unconfirmed = useHasOpenHoldRun(id);

  if (activities.length === 0 && !unconfirmed) {
    return null;
  }

  return (
    <Alert role="status" color="orange" icon={<TriangleAlert size={18} />} title={t("replace.running")}>
      <Stack gap="xs">
        <Text>{t("replace.runningHint")}</Text>
        {activities.length > 0 && <Activities activities={activities} brief />}
      </Stack>
    </Alert>
  );
}
