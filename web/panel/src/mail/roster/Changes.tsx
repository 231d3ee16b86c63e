import type { ImportRosterResponse } from "@dakik/client/notification/v1/notification_service";
import type { RosterEntry } from "@dakik/client/notification/v1/roster";
import { Alert, Box, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Counts } from "../../shared/Counts";
import { DataTable } from "../../shared/DataTable";
import { peopleTable } from "./people";
import { RosterCounts, RosterUnusedAlert } from "./RosterCounts";

const unfoldedUpTo = 10;

interface Props {
  plan: ImportRosterResponse;
}

/** What a file does to the roster, in figures. `agreement` is shown only if the file removes over half. */
export function ChangeSummary({ plan, agreement }: Props & { agreement?: ReactNode }): ReactNode {
  const { t } = useTranslation("mail");
  const { roster, replaced, changes, inactiveCount, filteredCount, excludedCount, blocks } = plan;

  return (
    <>
      {changes?.needsConfirmation && (
        <Alert role="status" color="red" icon={<TriangleAlert size={18} />} title={t("changes.most")}>
          {t("changes.mostHint", { removed: changes.removedCount, total: replaced?.peopleCount })}
          {agreement}
        </Alert>
      )}

      {roster && <RosterCounts roster={roster} />}

      {replaced && changes && (
        <>
          <Text>{t("roster.replaces", { count: replaced.peopleCount })}</Text>
          <Counts
            counts={[
              [t("changes.added"), changes.addedCount],
              [t("changes.removed"), changes.removedCount],
              [t("changes.changed"), changes.changedCount],
            ]}
          />
        </>
      )}

      {inactiveCount > 0 && <Text>{t("changes.inactive", { count: inactiveCount })}</Text>}
      {filteredCount > 0 && <Text>{t("changes.filtered", { count: filteredCount })}</Text>}
      {!!blocks?.movedCount && <Text>{t("changes.moved", { count: blocks.movedCount })}</Text>}
      {!!blocks?.unmatchedCount && <Text fw={600}>{t("changes.unmatched", { count: blocks.unmatchedCount })}</Text>}
      {excludedCount > 0 && <Text fw={600}>{t("changes.excluded", { count: excludedCount })}</Text>}
      {plan.staffService && <RosterUnusedAlert />}
    </>
  );
}

/** Who goes and who comes, and a few people to check the reading by. */
export function ChangedPeople({ plan: { replaced, changes, blocks, firstEntries } }: Props): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <>
      {blocks && (
        <>
          <People label={t("changes.whoIsUnmatched")} people={blocks.unmatched} total={blocks.unmatchedCount} />
          <People label={t("changes.whoMoves")} people={blocks.moved} total={blocks.movedCount} />
        </>
      )}

      {replaced && changes && (
        <>
          <People label={t("changes.whoGoes")} people={changes.removed} total={changes.removedCount} />
          <People label={t("changes.whoComes")} people={changes.added} total={changes.addedCount} />
        </>
      )}

      <People label={t("roster.firstPeople")} people={firstEntries} total={firstEntries.length} />
    </>
  );
}

function People({ label, people, total }: { label: string; people: RosterEntry[]; total: number }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    total > 0 && (
      <details open={total <= unfoldedUpTo}>
        <Text component="summary" fw={600} style={{ cursor: "pointer" }}>
          {t("changes.list", { label, total })}
        </Text>

        <Box mt="xs">
          {total > people.length && (
            <Text c="dimmed" mb="xs">
              {t("changes.first", { shown: people.length })}
            </Text>
          )}
          <DataTable {...peopleTable(label)} rows={[...people.entries()]} />
        </Box>
      </details>
    )
  );
}
