import { Code, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

const fields = ["Name", "Title", "Unit", "Email", "Date"] as const;

/** All that a template may hold besides text. */
export function Placeholders(): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Paper withBorder p="md">
      <Stack gap="xs">
        <Title order={2}>{t("placeholder.title")}</Title>

        {fields.map((field) => (
          <Text key={field}>
            <Code>{`{{.${field}}}`}</Code> {t(`placeholder.${field}`)}
          </Text>
        ))}

        <Text>
          <Code>{"{{if .Title}}A{{else}}B{{end}}"}</Code> {t("placeholder.condition")}
        </Text>
      </Stack>
    </Paper>
  );
}
