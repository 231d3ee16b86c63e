import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Recipient, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import type { Run } from "@dakik/client/notification/v1/run";
import { Button, Flex, Group, Stack, Text, Title } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import type { Column } from "../../shared/DataTable";
import { DescriptionItem, DescriptionList } from "../../shared/DescriptionList";
import { Empty } from "../../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../../shared/FilterBar";
import { formatNumber } from "../../shared/format";
import { PagedTable } from "../../shared/PagedTable";
import { clientOf } from "../../shared/queries";
import { useFilters } from "../../shared/search";
import { Time } from "../../shared/Time";
import { ExportMenu } from "../../spreadsheet/ExportMenu";
import { PreviewDialog } from "./PreviewDialog";
import { CorrectDialog, ExcludeDialog, IncludeDialog, ResendDialog } from "./RecipientDialogs";
import { Outcome, statusLabel, statusNames } from "./RecipientStatus";
import { isClosed } from "./run";

const {
  excludeRecipients,
  exportRecipients,
  includeRecipient,
  listRecipients,
  previewMail,
  resendRecipient,
  updateRecipient,
} = NotificationService.method;

const dialogs = {
  preview: PreviewDialog,
  correct: CorrectDialog,
  exclude: ExcludeDialog,
  include: IncludeDialog,
  resend: ResendDialog,
};

type DialogName = keyof typeof dialogs;

export function Recipients({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/mail/$date" }));
  const status = statusNames.find((name) => name === filters.values.status);
  const wanted = { date: run.date, search: filters.values.search, status: status && RecipientStatus[status] };
  const [openDialog, setOpenDialog] = useState<{ dialog: DialogName; person: Recipient }>();
  const OpenDialog = openDialog && dialogs[openDialog.dialog];

  function dialogsFor({ status, erased, includable }: Recipient): DialogName[] {
    const failed = status === RecipientStatus.REJECTED || status === RecipientStatus.UNKNOWN;
    const allowed: Record<DialogName, boolean> = {
      preview: can(previewMail) && status !== RecipientStatus.EXCLUDED,
      correct: can(updateRecipient) && (status === RecipientStatus.PENDING || failed),
      exclude: can(excludeRecipients) && status === RecipientStatus.PENDING,
      include: can(includeRecipient) && includable,
      resend: can(resendRecipient) && failed,
    };

    return isClosed(run) || erased ? [] : (Object.keys(allowed) as DialogName[]).filter((dialog) => allowed[dialog]);
  }

  const columns: Column<Recipient>[] = [
    {
      header: t("people.person"),
      cell: ({ name, email, title, unit, erased }) =>
        erased ? (
          <Text c="dimmed" fs="italic">
            {t("people.erased")}
          </Text>
        ) : (
          <>
            <Text fw={600}>{name}</Text>
            <Text c="dimmed">{email}</Text>
            <Text size="xs">{[title, unit].filter(Boolean).join(", ")}</Text>
          </>
        ),
    },
    { header: t("shared:status"), cell: (person) => <Outcome person={person} run={run} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (person) =>
        dialogsFor(person).length > 0 && (
          <Flex gap="xs" wrap={{ base: "wrap", md: "nowrap" }} justify={{ sm: "flex-end" }}>
            {dialogsFor(person).map((dialog) => (
              <Button key={dialog} size="xs" variant="default" onClick={() => setOpenDialog({ dialog, person })}>
                {t(`people.${dialog}`)}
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

        {can(exportRecipients) && (
          <ExportMenu
            name={`recipients-${run.date}`}
            filtered={Boolean(wanted.search || status)}
            chunks={(separator) => clientOf(NotificationService).exportRecipients({ ...wanted, separator })}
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
        details={run.approvedAt && ((person) => <DeliveryDetails person={person} />)}
        empty={<Empty icon={SearchX} title={t("shared:noMatches")} />}
      />

      {OpenDialog && <OpenDialog person={openDialog.person} run={run} onClose={() => setOpenDialog(undefined)} />}
    </section>
  );
}

function DeliveryDetails({ person }: { person: Recipient }): ReactNode {
  const { t } = useTranslation("mail");

  if (person.attempts === 0) {
    return <Text c="dimmed">{t("trace.untried")}</Text>;
  }

  return (
    <Stack>
      <DescriptionList>
        <DescriptionItem label={t("trace.attempts")}>{formatNumber(person.attempts)}</DescriptionItem>
        <DescriptionItem label={t("trace.resends")}>{formatNumber(person.resends)}</DescriptionItem>
        <DescriptionItem label={t("trace.attemptedAt")}>
          <Time value={person.attemptedAt} />
        </DescriptionItem>
        <DescriptionItem label={t("trace.sentAt")}>
          <Time value={person.sentAt} />
        </DescriptionItem>
      </DescriptionList>

      <Stack component="dl" gap="xs" m={0}>
        <DescriptionItem label={t("trace.reply")}>{person.reply || "–"}</DescriptionItem>
        <DescriptionItem label="Message-ID">{person.messageId || "–"}</DescriptionItem>
      </Stack>
    </Stack>
  );
}
