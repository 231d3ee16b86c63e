import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import { Box, Button, Switch, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { CirclePause, CloudRain, OctagonX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { useCan } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { StatusBadge } from "../shared/StatusBadge";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { describeScope, devicesShown } from "./describe";
import { HoldDialog } from "./HoldDialog";

const { createHold, listHolds, releaseHold } = AutomationService.method;

export function HoldsPage(): ReactNode {
  const { t } = useTranslation(["holds", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/holds" }));
  const [creating, setCreating] = useState<"rain" | "stop">();
  const [releasing, setReleasing] = useState<Hold>();
  const includeEnded = filters.values.show === "all";

  const columns: Column<Hold>[] = [
    { header: t("reason"), cell: (hold) => <Text fw={600}>{hold.reason}</Text> },
    {
      header: t("covers"),
      cell: (hold) => (
        <Box miw={96}>
          <Scope hold={hold} />
        </Box>
      ),
    },
    { header: t("command"), cell: (hold) => (hold.commandType ? <CommandText of={hold} brief /> : "–") },
    { header: t("began"), cell: (hold) => <Time value={hold.createdAt} /> },
    {
      header: t("ends"),
      cell: ({ releasedAt, until }) => (releasedAt || until ? <Time value={releasedAt ?? until} /> : t("end.released")),
    },
    {
      header: t("shared:status"),
      cell: ({ active, releasedAt }) => (
        <StatusBadge tone={active ? "waiting" : "quiet"}>
          {t(active ? "active" : releasedAt ? "released" : "ranOut")}
        </StatusBadge>
      ),
    },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (hold) =>
        can(releaseHold) &&
        hold.active && (
          <Button size="xs" variant="default" onClick={() => setReleasing(hold)}>
            {t("release.open")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(createHold) && (
          <>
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
        rows={(page) => page.holds}
        rowKey={(hold) => hold.id}
        columns={columns}
        empty={<Empty icon={CirclePause} title={t("empty")} hint={t("emptyHint")} />}
      />

      {creating && <HoldDialog kind={creating} onClose={() => setCreating(undefined)} />}

      {releasing && (
        <ConfirmDialog
          method={releaseHold}
          request={{ id: releasing.id }}
          title={t("release.title")}
          confirm={t("release.confirm")}
          done={t("release.done")}
          onClose={() => setReleasing(undefined)}
        >
          <Text style={{ overflowWrap: "anywhere" }}>
            <b>{releasing.reason}</b> · {describeScope(releasing)}
          </Text>
          <Text>{t("release.warning")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function Scope({ hold }: { hold: Hold }): ReactNode {
  if (hold.deviceIds.length <= devicesShown) {
    return describeScope(hold);
  }

  return (
    <details>
      <summary>{describeScope(hold)}</summary>
      {hold.deviceIds.slice(devicesShown).join(", ")}
    </details>
  );
}
