import { type ImportRosterResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Text, Title } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DataTable } from "../../shared/DataTable";
import { TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { clientOf } from "../../shared/queries";
import { ImportFlow } from "../../spreadsheet/ImportFlow";
import type { Importer } from "../../spreadsheet/importer";
import { peopleTable } from "./people";
import { RosterCounts, RosterUnusedAlert } from "./RosterCounts";

const importer: Importer<ImportRosterResponse> = {
  importKind: "roster",
  run: ({ upload, confirmed, signal }) =>
    clientOf(NotificationService).importRoster({ upload, validateOnly: !confirmed }, { signal }),
};

export function ImportRosterPage(): ReactNode {
  const { t } = useTranslation("mail");
  const navigate = useNavigate();

  return (
    <>
      <PageHeader
        title={t("roster.upload")}
        above={
          <TextLink to="/mail/roster" fz="sm">
            {t("roster.title")}
          </TextLink>
        }
      />

      <ImportFlow
        importer={importer}
        preview={(plan) => (
          <>
            <Change plan={plan} />
            <Title order={3}>{t("roster.firstPeople")}</Title>
            <DataTable {...peopleTable(t("roster.firstPeople"))} rows={[...plan.firstEntries.entries()]} />
          </>
        )}
        confirmation={(plan) => ({
          title: t(plan.replaced ? "roster.replaceTitle" : "roster.saveTitle"),
          confirm: t(plan.replaced ? "roster.replace" : "roster.save"),
          done: t("roster.saved"),
          children: (
            <>
              <Change plan={plan} />
              <Text>{t("roster.warning")}</Text>
            </>
          ),
        })}
        onDone={() => navigate({ to: "/mail/roster" })}
      />
    </>
  );
}

function Change({ plan: { roster, replaced, staffService } }: { plan: ImportRosterResponse }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <>
      {roster && <RosterCounts roster={roster} />}
      {replaced && <Text>{t("roster.replaces", { count: replaced.peopleCount })}</Text>}
      {staffService && <RosterUnusedAlert />}
    </>
  );
}
