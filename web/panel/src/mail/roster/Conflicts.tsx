import { ConflictKind, type PreparedDayConflict } from "@dakik/client/notification/v1/roster";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DataTable } from "../../shared/DataTable";
import { formatDay } from "../../shared/format";
import { TextLink } from "../../shared/links";

const listedUpTo = 200;

/** Those whom a prepared day would not greet as the file has them. Once it is `saved`, each day is a link. */
export function Conflicts({ conflicts, saved }: { conflicts: PreparedDayConflict[]; saved?: boolean }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    conflicts.length > 0 && (
      <Stack gap="xs">
        <Text fw={600}>{t("conflicts.title")}</Text>
        <Text c="dimmed">
          {t("conflicts.hint")} {conflicts.length >= listedUpTo && t("changes.first", { shown: conflicts.length })}
        </Text>

        <DataTable
          label={t("conflicts.title")}
          rows={conflicts}
          rowKey={({ date, email }) => `${date} ${email}`}
          columns={[
            { header: t("people.person"), cell: ({ name }) => <Text fw={600}>{name}</Text> },
            { header: t("address"), cell: ({ email }) => email },
            {
              header: t("roster.day"),
              cell: ({ date }) =>
                saved ? (
                  <TextLink to="/mail/$date" params={{ date }}>
                    {formatDay(date)}
                  </TextLink>
                ) : (
                  formatDay(date)
                ),
            },
            {
              header: t("conflicts.advice"),
              cell: ({ kind }) => (
                <Text maw="24rem">
                  {t(`conflicts.${ConflictKind[kind] as Exclude<keyof typeof ConflictKind, "UNSPECIFIED">}`)}
                </Text>
              ),
            },
          ]}
        />
      </Stack>
    )
  );
}
