import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Box, Button, Switch } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { CalendarPlus, CirclePause, CloudRain, OctagonX, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { HoldLink } from "../shared/resourceLinks";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { HoldCommands } from "./HoldCommands";
import { HoldDialog } from "./HoldDialog";
import { HoldScope } from "./HoldScope";
import { HoldStatus } from "./HoldStatus";
import { ImportHoldsDialog } from "./ImportHoldsDialog";
import { ReleaseDialog, useCanRelease } from "./ReleaseDialog";
import { periodOf } from "./state";
import { type HoldWithProgress, withProgress } from "./useHolds";

const { createHold, importHolds, listHolds } = AutomationService.method;

export function HoldsPage(): ReactNode {
  const { t } = useTranslation(["holds", "shared"]);
  const can = useCan();
  const canRelease = useCanRelease();
  const filters = useFilters(useSearch({ from: "/shell/holds" }));
  const [creating, setCreating] = useState<"rain" | "plan" | "stop" | "import">();
  const [releasing, setReleasing] = useState<HoldWithProgress>();
  const includeEnded = filters.values.show === "all";

  const columns: Column<HoldWithProgress>[] = [
    {
      header: t("reason"),
      cell: ({ hold }) => (
        <HoldLink id={hold.id} fw={600}>
          {hold.reason}
        </HoldLink>
      ),
    },
    { header: t("shared:status"), cell: (row) => <HoldStatus {...row} /> },
    {
      header: t("covers"),
      cell: ({ hold }) => (
        <Box miw={96}>
          <HoldScope hold={hold} />
        </Box>
      ),
    },
    { header: t("command"), cell: ({ hold }) => <HoldCommands hold={hold} /> },
    { header: t("starts"), cell: ({ hold }) => <Time value={periodOf(hold).start} /> },
    {
      header: t("ends"),
      cell: ({ hold }) => (periodOf(hold).end ? <Time value={periodOf(hold).end} /> : t("end.released")),
    },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (row) =>
        canRelease(row.hold) && (
          <Button size="xs" variant="default" onClick={() => setReleasing(row)}>
            {t(row.hold.upcoming ? "callOff.open" : "release.open")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(importHolds) && (
          <Button variant="default" leftSection={<Upload size={16} />} onClick={() => setCreating("import")}>
            {t("import.open")}
          </Button>
        )}
        {can(createHold) && (
          <>
            <Button variant="default" leftSection={<CalendarPlus size={16} />} onClick={() => setCreating("plan")}>
              {t("plan.open")}
            </Button>
            <Button leftSection={<CloudRain size={16} />} onClick={() => setCreating("rain")}>
              {t("rain.open")}
            </Button>
            <Button color="red" leftSection={<OctagonX size={16} />} onClick={() => setCreating("stop")}>
              {t("stop.open")}
            </Button>
          </>
        )}
      </PageHeader>

      <Switch
        mb="md"
        label={t("showEnded")}
        checked={includeEnded}
        onChange={({ target }) => filters.set("show", target.checked ? "all" : null)}
      />

      <PagedTable
        label={t("title")}
        method={listHolds}
        request={{ includeEnded }}
        rows={withProgress}
        rowKey={({ hold }) => hold.id}
        columns={columns}
        empty={<Empty icon={CirclePause} title={t("empty")} hint={t("emptyHint")} />}
      />

      {creating === "import" && <ImportHoldsDialog onClose={() => setCreating(undefined)} />}
      {creating && creating !== "import" && <HoldDialog kind={creating} onClose={() => setCreating(undefined)} />}
      {releasing && <ReleaseDialog {...releasing} onClose={() => setReleasing(undefined)} />}
    </>
  );
}
