import { Alert, Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { JobDraft } from "./draft";

const labelKeys = {
  deviceId: "device",
  scheduleType: "schedule",
  scheduleExpr: "schedule",
  commandType: "command",
  commandPayload: "command",
  firstDay: "validFrom",
  window: "window.title",
  retry: "delays",
} as const;

type Renamed = keyof typeof labelKeys;

/** Says which `fields` someone else has changed under an open editor. */
export function StaleNotice({ fields, onMerge }: { fields: (keyof JobDraft)[]; onMerge: () => void }): ReactNode {
  const { t } = useTranslation("jobs");
  const names = new Set(fields.map((field) => t(labelKeys[field as Renamed] ?? field)));

  return (
    <Alert color="yellow" title={t("stale.title")}>
      <Text mb="xs">
        {names.size > 0 && t("stale.fields", { fields: [...names].join(", ") })} {t("stale.hint")}
      </Text>
      <Button variant="default" onClick={onMerge}>
        {t("stale.merge")}
      </Button>
    </Alert>
  );
}
