import type { PreviewMailResponse } from "@dakik/client/notification/v1/notification_service";
import { Group, SegmentedControl, Stack, Text, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "../../shared/QueryState";
import { MailView, type View, views } from "../MailView";

interface Props {
  query: UseQueryResult<PreviewMailResponse, Error>;
  /** A field says what is wrong with the draft. */
  broken: boolean;
  /** What comes below the mail. */
  children: ReactNode;
}

export function Preview({ query, broken, children }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const [view, setView] = useState<View>("phone");

  return (
    <Stack component="section" aria-label={t("preview.title")} gap="xs" miw={0}>
      <Group justify="space-between" gap="xs">
        <Title order={2}>{t("preview.title")}</Title>
        <SegmentedControl
          aria-label={t("view.title")}
          data={views.map((value) => ({ value, label: t(`view.${value}`) }))}
          value={view}
          onChange={setView}
        />
      </Group>

      {broken ? (
        <Text c="dimmed">{t("template.broken")}</Text>
      ) : (
        <QueryState query={query}>{({ mail }) => <MailView mail={mail} view={view} />}</QueryState>
      )}

      {children}
    </Stack>
  );
}
