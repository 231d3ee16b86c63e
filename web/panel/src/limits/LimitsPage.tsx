import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Button, Group, Text } from "@mantine/core";
import { Plus, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { Caution } from "../shared/Caution";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { formatNumber } from "../shared/format";
import { ButtonLink } from "../shared/links";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { Coverage, type LimitWithStatus } from "./Coverage";
import { describeLimit } from "./describe";
import { LimitDialog } from "./LimitDialog";

const { createLimit, deleteLimit, listLimits, updateLimit } = AutomationService.method;

const actions = [
  ["edit", updateLimit],
  ["delete", deleteLimit],
] as const;

type Opened = { action: "create" } | { action: "edit" | "delete"; row: LimitWithStatus };

export function LimitsPage(): ReactNode {
  const { t } = useTranslation(["limits", "shared"]);
  const can = useCan();
  const [opened, setOpened] = useState<Opened>();
  const allowed = actions.filter(([, method]) => can(method));
  const close = (): void => setOpened(undefined);

  const columns: Column<LimitWithStatus>[] = [
    {
      header: t("name"),
      cell: ({ limit }) => (
        <Text fw={600} miw={120}>
          {limit.name}
        </Text>
      ),
    },
    { header: t("rule"), cell: ({ limit }) => describeLimit(limit) },
    { header: t("covers"), cell: (row) => <Coverage {...row} /> },
    { header: t("on"), kind: "number", cell: ({ status }) => status && formatNumber(status.activeCount) },
    { header: t("waiting"), kind: "number", cell: ({ status }) => status && formatNumber(status.waitingCount) },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (row) =>
        allowed.length > 0 && (
          <Group gap="xs" wrap="nowrap" display="inline-flex">
            {allowed.map(([action]) => (
              <Button
                key={action}
                size="xs"
                variant="default"
                flex="none"
                aria-label={t(`${action}.named`, { name: row.limit.name })}
                onClick={() => setOpened({ action, row })}
              >
                {t(`${action}.open`)}
              </Button>
            ))}
          </Group>
        ),
    },
  ];

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        <ButtonLink to="/forecast" variant="default">
          {t("forecast")}
        </ButtonLink>
        {can(createLimit) && (
          <Button leftSection={<Plus size={16} />} onClick={() => setOpened({ action: "create" })}>
            {t("create.open")}
          </Button>
        )}
      </PageHeader>

      <PagedTable
        label={t("title")}
        method={listLimits}
        request={{}}
        rows={({ limits, statuses }) => limits.map((limit) => ({ limit, status: statuses[String(limit.id)] }))}
        rowKey={({ limit }) => limit.id}
        columns={columns}
        empty={<Empty icon={SlidersHorizontal} title={t("empty")} hint={t("emptyHint")} />}
      />

      {opened?.action === "create" && <LimitDialog onClose={close} />}
      {opened?.action === "edit" && <LimitDialog original={opened.row.limit} onClose={close} />}
      {opened?.action === "delete" && <DeleteDialog {...opened.row} onClose={close} />}
    </>
  );
}

function DeleteDialog({ limit, status, onClose }: LimitWithStatus & { onClose: () => void }): ReactNode {
  const { t } = useTranslation("limits");
  const waiting = status?.waitingCount ?? 0;

  return (
    <ConfirmDialog
      method={deleteLimit}
      request={{ id: limit.id, etag: limit.etag }}
      title={t("delete.title", { name: limit.name })}
      confirm={t("delete.confirm")}
      done={t("delete.done")}
      danger
      onClose={onClose}
    >
      <Text c="dimmed">{describeLimit(limit)}</Text>
      <Text>{t("delete.warning")}</Text>
      {waiting > 0 && <Caution>{t("delete.waiting", { count: waiting })}</Caution>}
    </ConfirmDialog>
  );
}
