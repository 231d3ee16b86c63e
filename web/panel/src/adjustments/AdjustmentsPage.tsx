import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Adjustment } from "@dakik/client/automation/v1/adjustment";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Button, Switch, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { Percent, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { formatNumber } from "../shared/format";
import { labelText, sortedLabels } from "../shared/labels";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { StatusBadge } from "../shared/StatusBadge";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { AdjustmentDialog } from "./AdjustmentDialog";

const { createAdjustment, deleteAdjustment, listAdjustments } = AutomationService.method;
const devicesShown = 5;
const tones = { active: "busy", coming: "waiting", over: "quiet" } as const;

export function AdjustmentsPage(): ReactNode {
  const { t } = useTranslation(["adjustments", "shared"]);
  const can = useCan();
  const filters = useFilters(useSearch({ from: "/shell/adjustments" }));
  const [creating, setCreating] = useState(false);
  const [deleting, setDeleting] = useState<Adjustment>();
  const includeEnded = filters.values.show === "all";

  const columns: Column<Adjustment>[] = [
    { header: t("name"), cell: ({ name }) => <Text fw={600}>{name}</Text> },
    { header: t("share"), kind: "number", cell: ({ percent }) => formatNumber(percent / 100, { style: "percent" }) },
    { header: t("shared:status"), cell: (adjustment) => <Status adjustment={adjustment} /> },
    { header: t("covers"), cell: (adjustment) => <Scope adjustment={adjustment} /> },
    { header: t("starts"), cell: ({ startsAt }) => <Time value={startsAt} /> },
    { header: t("ends"), cell: ({ until }) => (until ? <Time value={until} /> : t("endless")) },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (adjustment) =>
        can(deleteAdjustment) && (
          <Button
            size="xs"
            variant="default"
            aria-label={t("delete.named", { name: adjustment.name })}
            onClick={() => setDeleting(adjustment)}
          >
            {t("delete.open")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(createAdjustment) && (
          <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
            {t("create.open")}
          </Button>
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
        method={listAdjustments}
        request={{ includeEnded }}
        rows={(page) => page.adjustments}
        rowKey={({ id }) => id}
        columns={columns}
        empty={<Empty icon={Percent} title={t("empty")} hint={t("emptyHint")} />}
      />

      {creating && <AdjustmentDialog onClose={() => setCreating(false)} />}

      {deleting && (
        <ConfirmDialog
          method={deleteAdjustment}
          request={{ id: deleting.id }}
          title={t("delete.title", { name: deleting.name })}
          confirm={t("delete.confirm")}
          done={t("delete.done")}
          danger
          onClose={() => setDeleting(undefined)}
        >
          <Text>{t("delete.warning")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function Status({ adjustment: { active, until } }: { adjustment: Adjustment }): ReactNode {
  const { t } = useTranslation("adjustments");
  const state = active ? "active" : until && timestampMs(until) <= Date.now() ? "over" : "coming";

  return <StatusBadge tone={tones[state]}>{t(`state.${state}`)}</StatusBadge>;
}

/** A long list of devices unfolds. */
function Scope({ adjustment: { labels, deviceIds } }: { adjustment: Adjustment }): ReactNode {
  const { t } = useTranslation("adjustments");
  const names = [...sortedLabels(labels).map(labelText), ...deviceIds.slice(0, devicesShown)].join(", ");
  const rest = deviceIds.slice(devicesShown);

  if (rest.length === 0) {
    return names || t("all");
  }

  return (
    <details>
      <summary>{t("andMore", { names, more: rest.length })}</summary>
      {rest.join(", ")}
    </details>
  );
}
