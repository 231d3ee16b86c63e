import { TableFaultCause } from "@dakik/client/api/v1/table";
import { type ImportRosterResponse, NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Checkbox, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../../shared/Card";
import { TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { clientOf } from "../../shared/queries";
import { ImportFlow } from "../../spreadsheet/ImportFlow";
import type { ChoiceProps, Importer } from "../../spreadsheet/importer";
import { ChangedPeople, ChangeSummary } from "./Changes";
import type { RowChoices } from "./choices";
import { Filters } from "./Filters";
import { StatusChoices } from "./StatusChoices";

const importer: Importer<ImportRosterResponse, RowChoices> = {
  importKind: "roster",
  run: ({ upload, choices, confirmed, signal }) =>
    clientOf(NotificationService).importRoster(
      { ...choices, upload, validateOnly: !confirmed, confirmRemovals: confirmed?.changes?.needsConfirmation },
      { signal },
    ),
  choices: { Fields: RowFields, settle: TableFaultCause.UNKNOWN_STATUS },
};

export function ImportRosterPage(): ReactNode {
  const { t } = useTranslation("mail");
  const navigate = useNavigate();

  // The plan whose removals are agreed to, so that the tick holds for no other.
  const [agreed, setAgreed] = useState<ImportRosterResponse>();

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
        onDone={() => navigate({ to: "/mail/roster" })}
      />
    </>
  );
}

function RowFields(props: ChoiceProps<ImportRosterResponse, RowChoices>): ReactNode {
  const { t } = useTranslation("mail");
  const { report, choices, onChange } = props;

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
