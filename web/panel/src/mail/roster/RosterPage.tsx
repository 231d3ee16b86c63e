import { useQuery } from "@connectrpc/connect-query";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Roster } from "@dakik/client/notification/v1/roster";
import { Button, Divider, Paper, Stack, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { SearchX, Upload, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { Empty } from "../../shared/Empty";
import { FilterBar, TextFilter } from "../../shared/FilterBar";
import { formatTime } from "../../shared/format";
import { ButtonLink } from "../../shared/links";
import { PagedTable } from "../../shared/PagedTable";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { useFilters } from "../../shared/search";
import { MailHeader } from "../MailHeader";
import { useMailConfig } from "../useMailConfig";
import { LeapDayChoice } from "./LeapDayChoice";
import { peopleTable } from "./people";
import { RosterCounts, RosterUnusedAlert } from "./RosterCounts";

const { deleteRoster, getRoster, importRoster, listRosterEntries } = NotificationService.method;

export function RosterPage(): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const query = useQuery(getRoster, {});
  const [removing, setRemoving] = useState(false);
  const stored = query.data?.roster;

  return (
    <>
      <MailHeader section="roster">
        {can(deleteRoster) && stored && (
          <Button variant="default" c="var(--mantine-color-error)" onClick={() => setRemoving(true)}>
            {t("roster.remove")}
          </Button>
        )}
        {can(importRoster) && (
          <ButtonLink to="/mail/roster/import" leftSection={<Upload size={16} />}>
            {t(stored ? "roster.replace" : "roster.upload")}
          </ButtonLink>
        )}
      </MailHeader>

      <QueryState query={query}>
        {({ roster, staffService }) => (
          <Stack>
            {staffService && <RosterUnusedAlert />}
            {roster ? <RosterSummary roster={roster} /> : <Empty icon={Users} title={t("roster.empty")} />}
            {roster && can(listRosterEntries) && <People key={roster.id} />}
          </Stack>
        )}
      </QueryState>

      {removing && (
        <ConfirmDialog
          method={deleteRoster}
          request={{}}
          title={t("roster.removeTitle")}
          confirm={t("roster.remove")}
          done={t("roster.removed")}
          danger
          onClose={() => setRemoving(false)}
        >
          <Text>{t("roster.removeHint")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function RosterSummary({ roster }: { roster: Roster }): ReactNode {
  const { t } = useTranslation("mail");
  const settings = useMailConfig().data?.settings;
  const name = useUploader(roster);
  const when = roster.uploadedAt && formatTime(roster.uploadedAt, { timeStyle: "short" });

  return (
    <Paper withBorder p="md">
      <Stack gap="sm">
        <RosterCounts roster={roster} />
        <Text c="dimmed">
          {name ? t("roster.uploadedBy", { when, name }) : t("roster.uploaded", { when })} {t("roster.kept")}
        </Text>

        <Divider />
        {settings && <LeapDayChoice settings={settings} />}
      </Stack>
    </Paper>
  );
}

/** Only the audit trail names who it was, and not every role may read that. */
function useUploader({ id }: Roster): string | undefined {
  const { listAuditEntries } = AdminService.method;
  const enabled = useCan()(listAuditEntries);
  const trail = useQuery(
    listAuditEntries,
    { action: "ImportRoster", resource: `notification-roster/${id}` },
    { ...noLiveRefresh, enabled },
  );

  return trail.data?.entries[0]?.actor;
}

function People(): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const filters = useFilters(useSearch({ from: "/shell/mail/roster" }));

  return (
    <div>
      <FilterBar filters={filters}>
        <TextFilter
          filters={filters}
          name="search"
          label={t("search")}
          placeholder={t("people.searchHint")}
          maxLength={100}
        />
        <TextFilter filters={filters} name="date" type="date" label={t("roster.day")} />
      </FilterBar>

      <PagedTable
        {...peopleTable(t("roster.title"))}
        method={listRosterEntries}
        request={{ search: filters.values.search, date: filters.values.date }}
        rows={(page) => [...page.entries.entries()]}
        empty={<Empty icon={SearchX} title={t("shared:noMatches")} />}
      />
    </div>
  );
}
