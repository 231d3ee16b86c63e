import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../../shared/Card";

const fields = ["Name", "Title", "Unit", "Email", "Date"] as const;
const marks = ["heading", "bold", "italic", "list", "link", "image", "width"] as const;

/** All that a template may hold besides text. */
export function Placeholders(): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Card title={t("placeholder.title")}>
      {fields.map((field) => (
        <Text key={field}>
          <Code>{`{{.${field}}}`}</Code> {t(`placeholder.${field}`)}
        </Text>
      ))}

      <Text>
        <Code>{"{{if .Title}}A{{else}}B{{end}}"}</Code> {t("placeholder.condition")}
      </Text>
    </Card>
  );
}

export function MarkdownHelp(): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Card title={t("markdown.title")}>
      {marks.map((mark) => (
        <Text key={mark}>
          <Code>{t(`markdown.${mark}.example`)}</Code> {t(`markdown.${mark}.gives`)}
        </Text>
      ))}
    </Card>
  );
}
