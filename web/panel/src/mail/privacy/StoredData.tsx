import type { ExportPersonResponse, PersonAuditEntry } from "@dakik/client/notification/v1/notification_service";
import { ExclusionReason, type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import { Text } from "@mantine/core";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../../shared/Card";
import { DataTable } from "../../shared/DataTable";
import { Empty } from "../../shared/Empty";
import { formatDay, formatTime } from "../../shared/format";
import { Section } from "../../shared/Section";
import { Time } from "../../shared/Time";
import type { StatusName } from "../day/RecipientStatus";
import type { en } from "../en";
import { peopleTable } from "../roster/people";

/** All that is stored about an address, without the kinds of which there is nothing. */
export function StoredData({ person }: { person: ExportPersonResponse }): ReactNode {
  const { t } = useTranslation("mail");
  const {
    rosterEntries,
    recipients,
    blocklistEntry: blocked,
    approver,
    decidedDates,
    auditEntries,
    signInCount,
  } = person;

  const facts = [
    blocked?.createdAt &&
      t(blocked.optedOut ? "privacy.optedOut" : "privacy.blocked", { when: formatTime(blocked.createdAt) }),
    blocked?.note && t("privacy.note", { note: blocked.note }),
    approver?.createdAt && t("privacy.approver", { when: formatTime(approver.createdAt) }),
    decidedDates.length > 0 &&
      t("privacy.decided", { days: decidedDates.map((date) => formatDay(date, "medium")).join(", ") }),
    signInCount > 0 && t("privacy.signIns", { count: signInCount }),
  ].filter((fact) => typeof fact === "string" && fact !== "") as string[];

  if ([rosterEntries, recipients, facts, auditEntries].every(({ length }) => length === 0)) {
    return !person.erasedAt && <Empty icon={SearchX} title={t("privacy.nothing")} hint={t("privacy.nothingHint")} />;
  }

  return (
    <>
      {rosterEntries.length > 0 && (
        <Section title={t("roster.title")}>
          <DataTable {...peopleTable(t("roster.title"))} rows={[...rosterEntries.entries()]} />
        </Section>
      )}

      {recipients.length > 0 && <Days recipients={recipients} />}

      {facts.length > 0 && (
        <Card title={t("privacy.other")}>
          {facts.map((fact) => (
            <Text key={fact}>{fact}</Text>
          ))}
        </Card>
      )}

      {auditEntries.length > 0 && <Trail entries={auditEntries} />}
    </>
  );
}

function Days({ recipients }: { recipients: Recipient[] }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);

  // Whether somebody pending will yet be mailed depends on their day, which is not part of their data.
  function outcome({ status, exclusionReason, dayOutcomeUnknown }: Recipient): string {
    if (status === RecipientStatus.PENDING) {
      return t(dayOutcomeUnknown ? "person.mayHaveBeenMailed" : "person.notMailed");
    }

    const name = t(`person.${RecipientStatus[status] as StatusName}`);

    return exclusionReason
      ? `${name}: ${t(`reason.${ExclusionReason[exclusionReason] as keyof typeof en.reason}`)}`
      : name;
  }

  return (
    <Section title={t("privacy.days")}>
      <DataTable
        label={t("privacy.days")}
        rows={recipients}
        rowKey={({ id }) => id}
        columns={[
          { header: t("days.date"), cell: ({ date }) => <Text fw={600}>{formatDay(date)}</Text> },
          {
            header: t("people.person"),
            cell: ({ name, title, unit }) => [name, title, unit].filter(Boolean).join(", "),
          },
          { header: t("shared:status"), cell: outcome },
          { header: t("trace.attemptedAt"), cell: ({ attemptedAt }) => attemptedAt && <Time value={attemptedAt} /> },
          { header: t("trace.reply"), cell: ({ reply }) => reply },
        ]}
      />
    </Section>
  );
}

function Trail({ entries }: { entries: PersonAuditEntry[] }): ReactNode {
  const { t } = useTranslation(["mail", "audit"]);

  return (
    <Section title={t("audit:title")}>
      <DataTable
        label={t("audit:title")}
        rows={entries}
        rowKey={({ id }) => id}
        columns={[
          {
            header: t("audit:action"),
            cell: ({ action }) => <Text fw={600}>{t(`audit:actions.${action}`, { defaultValue: action })}</Text>,
          },
          { header: t("audit:actor"), cell: ({ byPerson }) => t(byPerson ? "privacy.byPerson" : "privacy.byOther") },
          { header: t("audit:when"), cell: ({ createdAt }) => <Time value={createdAt} /> },
        ]}
      />
    </Section>
  );
}
