import { Progress as Bar, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Progress } from "./importer";

/** Until the server tells of its progress, the file is on its way or being read. */
export function ProgressBar({ progress }: { progress: Progress | undefined }): ReactNode {
  const { t } = useTranslation("spreadsheet");
  const { stage = "READING", done = 0, total = 0 } = progress ?? {};

  return (
    <Stack gap={4}>
      <Bar.Root>
        <Bar.Section
          value={total > 0 ? (100 * done) / total : 100}
          animated={total === 0}
          withAria={total > 0}
          aria-label={total > 0 ? t(`progress.${stage}`) : undefined}
        />
      </Bar.Root>

      <Text size="xs" c="dimmed">
        <span role="status">{t(`progress.${stage}`)}</span> {total > 0 && t("progress.rows", { done, total })}
      </Text>
    </Stack>
  );
}
