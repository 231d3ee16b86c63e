import { Button, Text } from "@mantine/core";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { DataTable } from "../shared/DataTable";
import { columnsOf, type ImportKind, sampleOf } from "./columns";
import { saveFile } from "./saveFile";

export function ColumnGuide({ importKind }: { importKind: ImportKind }): ReactNode {
  const { t } = useTranslation("spreadsheet");

  const sample = (
    <Button
      variant="default"
      size="xs"
      leftSection={<Download size={14} />}
      onClick={() => saveFile(`${t(`guide.${importKind}.sample`)}.csv`, [sampleOf(importKind)])}
    >
      {t("guide.sample")}
    </Button>
  );

  return (
    <Card title={t("guide.title")} aside={sample}>
      <Text>{t(`guide.${importKind}.rule`)}</Text>
      <Text c="dimmed">{t("guide.hint")}</Text>

      <DataTable
        label={t("guide.title")}
        rows={Object.values(columnsOf(importKind))}
        rowKey={({ header }) => header}
        columns={[
          {
            header: t("guide.header"),
            cell: ({ header }) => (
              <Text fw={600} style={{ whiteSpace: "nowrap" }}>
                {header}
              </Text>
            ),
          },
          { header: t("guide.content"), cell: ({ hint }) => hint },
          {
            header: t("guide.example"),
            cell: ({ example }) =>
              example && (
                <Text span ff="monospace" size="xs" style={{ whiteSpace: "nowrap" }}>
                  {example}
                </Text>
              ),
          },
        ]}
      />
    </Card>
  );
}
