import { type ImportBlocklistResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Counts } from "../../shared/Counts";
import { TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { clientOf } from "../../shared/queries";
import { ImportFlow } from "../../spreadsheet/ImportFlow";
import type { Importer } from "../../spreadsheet/importer";

const importer: Importer<ImportBlocklistResponse> = {
  importKind: "blocklist",
  run: ({ upload, confirmed, signal }) =>
    clientOf(NotificationService).importBlocklist({ upload, validateOnly: !confirmed }, { signal }),
};

export function ImportBlocklistPage(): ReactNode {
  const { t } = useTranslation("mail");
  const navigate = useNavigate();

  return (
    <>
      <PageHeader
        title={t("blocklist.import.title")}
        above={
          <TextLink to="/mail/blocklist" fz="sm">
            {t("blocklist.title")}
          </TextLink>
        }
      />

      <ImportFlow
        importer={importer}
        preview={({ addedCount, unchangedCount }) => (
          <Counts
            counts={[
              [t("blocklist.import.added"), addedCount],
              [t("blocklist.import.unchanged"), unchangedCount],
            ]}
          />
        )}
        confirmation={({ addedCount: count }) =>
          count === 0
            ? undefined
            : {
                title: t("blocklist.import.question", { count }),
                confirm: t("blocklist.confirm"),
                done: t("blocklist.import.done"),
                children: <Text>{t("blocklist.description")}</Text>,
              }
        }
        onDone={() => navigate({ to: "/mail/blocklist" })}
      />
    </>
  );
}
