import type { BlocklistEntry } from "@dakik/client/notification/v1/blocklist_entry";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Alert, Button, Group, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useSearch } from "@tanstack/react-router";
import { Ban, Plus, SearchX, TriangleAlert, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import type { Column } from "../../shared/DataTable";
import { Empty } from "../../shared/Empty";
import { FilterBar, TextFilter } from "../../shared/FilterBar";
import { ButtonLink } from "../../shared/links";
import { PagedTable } from "../../shared/PagedTable";
import { StatusBadge } from "../../shared/StatusBadge";
import { useFilters } from "../../shared/search";
import { Time } from "../../shared/Time";
import { AddressInput } from "../AddressInput";
import { MailHeader } from "../MailHeader";

const { addToBlocklist, importBlocklist, listBlocklist, removeFromBlocklist } = NotificationService.method;

export function BlocklistPage(): ReactNode {
  const { t } = useTranslation(["mail", "spreadsheet", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/mail/blocklist" }));
  const [unknown, setUnknown] = useState<string>();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<BlocklistEntry>();

  const columns: Column<BlocklistEntry>[] = [
    { header: t("address"), cell: ({ email }) => <Text fw={600}>{email}</Text> },
    {
      header: t("blocklist.note"),
      cell: ({ note, optedOut }) =>
        optedOut ? (
          <Group gap="xs">
            <StatusBadge tone="quiet">{t("blocklist.optedOut")}</StatusBadge>
            {note}
          </Group>
        ) : (
          note
        ),
    },
    { header: t("added"), cell: ({ createdAt }) => <Time value={createdAt} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (entry) =>
        can(removeFromBlocklist) && (
          <Button size="xs" variant="default" onClick={() => setRemoving(entry)}>
            {t("blocklist.remove")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <MailHeader section="blocklist">
        {can(importBlocklist) && (
          <ButtonLink to="/mail/blocklist/import" variant="default" leftSection={<Upload size={16} />}>
            {t("spreadsheet:import")}
          </ButtonLink>
        )}
        {can(addToBlocklist) && (
          <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
            {t("blocklist.add")}
          </Button>
        )}
      </MailHeader>

      {unknown && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />} mb="md">
          {t("blocklist.notOnRoster", { email: unknown })}
        </Alert>
      )}

      <FilterBar filters={filters}>
        <TextFilter filters={filters} name="search" label={t("search")} maxLength={100} />
      </FilterBar>

      <PagedTable
        label={t("blocklist.title")}
        method={listBlocklist}
        request={{ search: filters.values.search }}
        rows={(page) => page.entries}
        rowKey={(entry) => entry.id}
        columns={columns}
        empty={
          filters.active ? (
            <Empty icon={SearchX} title={t("shared:noMatches")} />
          ) : (
            <Empty icon={Ban} title={t("blocklist.empty")} />
          )
        }
      />

      {adding && <BlockDialog onUnknown={setUnknown} onClose={() => setAdding(false)} />}

      {removing && (
        <ConfirmDialog
          method={removeFromBlocklist}
          request={{ email: removing.email }}
          title={t("blocklist.removeTitle", { email: removing.email })}
          confirm={t(removing.optedOut ? "blocklist.removeAnyway" : "blocklist.remove")}
          danger={removing.optedOut}
          done={t("blocklist.removed")}
          onClose={() => setRemoving(undefined)}
        >
          {removing.optedOut && (
            <Alert color="yellow" icon={<TriangleAlert size={18} />} title={t("blocklist.optedOutTitle")}>
              {t("blocklist.optedOutHint")}
            </Alert>
          )}
          <Text>{t("blocklist.removeHint")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function BlockDialog({ onUnknown, onClose }: { onUnknown: (email?: string) => void; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const form = useForm({ initialValues: { email: "", note: "" } });

  return (
    <ConfirmDialog
      method={addToBlocklist}
      request={form.values}
      form={form}
      title={t("blocklist.add")}
      confirm={t("blocklist.confirm")}
      done={t("blocklist.done")}
      onDone={({ entry, notOnRoster }) => onUnknown(notOnRoster ? entry?.email : undefined)}
      onClose={onClose}
    >
      <AddressInput {...form.getInputProps("email")} />
      <TextInput label={t("blocklist.note")} description={t("blocklist.noteHint")} {...form.getInputProps("note")} />
    </ConfirmDialog>
  );
}
