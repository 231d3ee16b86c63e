import { TableFaultCause } from "@dakik/client/api/v1/table";
import { type ImportRosterResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Checkbox, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../../shared/Card";
import { ButtonLink, TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { clientOf } from "../../shared/queries";
import { ImportFlow } from "../../spreadsheet/ImportFlow";
import type { ChoiceProps, Importer } from "../../spreadsheet/importer";
import { ChangedPeople, ChangeSummary } from "./Changes";
import { Conflicts } from "./Conflicts";
import type { RowChoices } from "./choices";
import { Filters } from "./Filters";
import { recallStatuses, rememberStatuses } from "./remembered";
import { StatusChoices } from "./StatusChoices";

const importer: Importer<ImportRosterResponse, RowChoices> = {
  importKind: "roster",
  run: async ({ upload, choices, confirmed, signal }) => {
    const response = await clientOf(NotificationService).importRoster(
      { ...choices, upload, validateOnly: !confirmed, confirmRemovals: confirmed?.changes?.needsConfirmation },
      { signal },
    );

    if (confirmed) {
      rememberStatuses(response.report, choices);
    }

    return response;
  },
  choices: { Fields: RowFields, settle: TableFaultCause.UNKNOWN_STATUS },
};

export function ImportRosterPage(): ReactNode {
  const { t } = useTranslation("mail");
  const navigate = useNavigate();

  // The plan whose removals are agreed to, so that the tick holds for no other.
  const [agreed, setAgreed] = useState<ImportRosterResponse>();
  const [saved, setSaved] = useState<ImportRosterResponse>();

  if (saved) {
    return (
      <>
        <PageHeader title={t("conflicts.saved")} />
        <Conflicts conflicts={saved.conflicts} saved />
        <ButtonLink to="/mail/roster" variant="default" mt="md">
          {t("conflicts.toRoster")}
        </ButtonLink>
      </>
    );
  }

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
            <ChangeSummary plan={plan} />
            <Conflicts conflicts={plan.conflicts} />
            <ChangedPeople plan={plan} />
          </>
        )}
        confirmation={(plan) => ({
          title: t(plan.replaced ? "roster.replaceTitle" : "roster.saveTitle"),
          confirm: t(plan.replaced ? "roster.replace" : "roster.save"),
          done: t("roster.saved"),
          danger: plan.changes?.needsConfirmation,
          disabled: plan.changes?.needsConfirmation && agreed !== plan,
          children: (
            <>
              <ChangeSummary
                plan={plan}
                agreement={
                  <Checkbox
                    label={t("changes.agree", { removed: plan.changes?.removedCount })}
                    radius="sm"
                    mt="sm"
                    checked={agreed === plan}
                    onChange={({ target }) => setAgreed(target.checked ? plan : undefined)}
                  />
                }
              />
              <Text>{t("roster.warning")}</Text>
            </>
          ),
        })}
        onDone={(result) => (result.conflicts.length > 0 ? setSaved(result) : navigate({ to: "/mail/roster" }))}
      />
    </>
  );
}

function RowFields(props: ChoiceProps<ImportRosterResponse, RowChoices>): ReactNode {
  const { t } = useTranslation("mail");
  const { report, choices, onChange } = props;

  // Only the first check shows whether the file has the column that the last decisions were about.
  useEffect(() => {
    const remembered = !choices.activeStatuses && recallStatuses(report);

    if (remembered) {
      onChange({ ...choices, ...remembered });
    }
  }, [report, choices, onChange]);

  return (
    <Card title={t("rows.title")}>
      <StatusChoices {...props} />
      {!report.headers.some(({ column }) => column === "status") && <Text c="dimmed">{t("rows.noColumn")}</Text>}
      <Filters
        headers={report.headers}
        filters={choices.filters ?? []}
        onChange={(filters) => onChange({ ...choices, filters })}
      />
    </Card>
  );
}
