import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Button, Flex, Group, Stack, Text, Title } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useMay } from "../../shared/access";
import type { Column } from "../../shared/DataTable";
import { Empty } from "../../shared/Empty";
import { Fact, Facts } from "../../shared/Facts";
import { FilterBar, SelectFilter, TextFilter } from "../../shared/FilterBar";
import { formatNumber } from "../../shared/format";
import { PagedTable } from "../../shared/PagedTable";
import { clientOf } from "../../shared/queries";
import { useFilters } from "../../shared/search";
import { Time } from "../../shared/Time";
import { ExportMenu } from "../../sheets/ExportMenu";
import { PreviewDialog } from "./PreviewDialog";
import { ExcludeDialog, ResendDialog } from "./RecipientDialogs";
import { Outcome, statusLabel, statusNames } from "./RecipientStatus";
import { isClosed } from "./stage";

const { excludeRecipients, exportRecipients, listRecipients, previewMail, resendRecipient } =
  NotificationService.method;

const dialogs = { preview: PreviewDialog, exclude: ExcludeDialog, resend: ResendDialog };

type Act = keyof typeof dialogs;

export function Recipients({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const may = useMay();
  const filters = useFilters(useSearch({ from: "/shell/mail/$date" }));
  const status = statusNames.find((name) => name === filters.values.status);
  const wanted = { date: run.date, search: filters.values.search, status: status && RecipientStatus[status] };
  const [asking, setAsking] = useState<{ act: Act; person: Recipient }>();
  const Asking = asking && dialogs[asking.act];

  function actsOn({ status }: Recipient): Act[] {
    const allowed: Record<Act, boolean> = {
      preview: may(previewMail) && status !== RecipientStatus.EXCLUDED,
      exclude: may(excludeRecipients) && status === RecipientStatus.PENDING,
      resend: may(resendRecipient) && [RecipientStatus.REJECTED, RecipientStatus.UNKNOWN].includes(status),
    };

    return isClosed(run) ? [] : (Object.keys(allowed) as Act[]).filter((act) => allowed[act]);
  }

  const columns: Column<Recipient>[] = [
    {
      header: t("people.person"),
      cell: ({ name, email }) => (
        <>
          <Text fw={600}>{name}</Text>
          <Text c="dimmed">{email}</Text>
        </>
      ),
    },
    { header: t("people.role"), cell: ({ title, unit }) => [title, unit].filter(Boolean).join(", ") },
    { header: t("shared:status"), cell: (person) => <Outcome person={person} run={run} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (person) =>
        actsOn(person).length > 0 && (
          <Flex gap="xs" justify={{ sm: "flex-end" }}>
            {actsOn(person).map((act) => (
              <Button key={act} size="xs" variant="default" onClick={() => setAsking({ act, person })}>
                {t(`people.${act}`)}
              </Button>
            ))}
          </Flex>
        ),
    },
  ];

  return (
    <section id="people">
      <Group justify="space-between" mb="xs">
        <Title order={2}>{t("people.title")}</Title>

        {may(exportRecipients) && (
          <ExportMenu
            name={`recipients-${run.date}`}
            pieces={(separator) => clientOf(NotificationService).exportRecipients({ ...wanted, separator })}
          />
        )}
      </Group>

      <FilterBar filters={filters}>
        <TextFilter
          filters={filters}
          name="search"
          label={t("search")}
          placeholder={t("people.searchHint")}
          maxLength={100}
        />
        <SelectFilter
          filters={filters}
          name="status"
          label={t("shared:status")}
          data={statusNames.map((value) => ({ value, label: statusLabel(value, run) }))}
        />
      </FilterBar>

      <PagedTable
        label={t("people.title")}
        method={listRecipients}
        request={wanted}
        rows={(page) => page.recipients}
        rowKey={(person) => person.id}
        columns={columns}
        details={run.approvedAt && ((person) => <Trace person={person} />)}
        empty={<Empty icon={SearchX} title={t("shared:noMatches")} />}
      />

      {Asking && <Asking person={asking.person} onClose={() => setAsking(undefined)} />}
    </section>
  );
}

function Trace({ person }: { person: Recipient }): ReactNode {
  const { t } = useTranslation("mail");

  if (person.attempts === 0) {
    return <Text c="dimmed">{t("trace.untried")}</Text>;
  }

  return (
    <Stack>
      <Facts>
        <Fact label={t("trace.attempts")}>{formatNumber(person.attempts)}</Fact>
        <Fact label={t("trace.resends")}>{formatNumber(person.resends)}</Fact>
        <Fact label={t("trace.attemptedAt")}>
          <Time value={person.attemptedAt} />
        </Fact>
        <Fact label={t("trace.sentAt")}>
          <Time value={person.sentAt} />
        </Fact>
      </Facts>

      <Stack component="dl" gap="xs" m={0}>
        <Fact label={t("trace.reply")}>{person.reply || "–"}</Fact>
        <Fact label="Message-ID">{person.messageId}</Fact>
      </Stack>
    </Stack>
  );
}
