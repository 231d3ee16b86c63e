import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { UnconfirmedDevice } from "@dakik/client/automation/v1/hold";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { Activities } from "../runs/Activities";
import { RunReason } from "../runs/RunReason";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { TextLink } from "../shared/links";
import { PagedTable } from "../shared/PagedTable";
import { DeviceLink } from "../shared/resourceLinks";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";

export function UnconfirmedTable({ holdId }: { holdId: bigint }): ReactNode {
  const { t } = useTranslation(["holds", "shared"]);

  const columns: Column<UnconfirmedDevice>[] = [
    {
      header: t("unconfirmed.device"),
      cell: ({ deviceId, device }) => (
        <>
          <Text fw={600}>
            <DeviceLink id={deviceId} />
          </Text>
          {device?.name && <Text style={{ overflowWrap: "anywhere" }}>{device.name}</Text>}
          {device && (
            <Text size="xs" c="dimmed">
              {t("unconfirmed.lastSeen")}:{" "}
              {device.lastSeenAt ? <Time value={device.lastSeenAt} relative /> : t("unconfirmed.neverSeen")}
            </Text>
          )}
        </>
      ),
    },
    {
      header: t("shared:status"),
      cell: ({ failed }) => (
        <StatusBadge tone={failed ? "bad" : "warning"}>
          {t(failed ? "progress.failed" : "progress.pending")}
        </StatusBadge>
      ),
    },
    {
      header: t("unconfirmed.on"),
      cell: ({ device }) => (device?.activities.length ? <Activities activities={device.activities} brief /> : "–"),
    },
    { header: t("unconfirmed.why"), cell: (device) => <Why device={device} /> },
  ];

  return (
    <PagedTable
      label={t("unconfirmed.title")}
      method={AutomationService.method.listUnconfirmedDevices}
      request={{ holdId }}
      rows={(page) => page.devices}
      rowKey={(device) => device.deviceId}
      columns={columns}
      empty={<Empty title={t("unconfirmed.empty")} />}
    />
  );
}

function Why({ device: { runs, failed, device } }: { device: UnconfirmedDevice }): ReactNode {
  const { t } = useTranslation("holds");

  if (runs.length === 0) {
    return t(failed ? "unconfirmed.neverSent" : "unconfirmed.notReached");
  }

  return (
    <Stack gap={6}>
      {runs.map((run) => (
        <div key={run.id}>
          <TextLink to="/runs/$id" params={{ id: String(run.id) }}>
            <CommandText of={run} brief />
          </TextLink>
          <Text size="xs" c="dimmed" lineClamp={4}>
            <RunReason run={run} deviceRetired={device?.retired} />
          </Text>
        </div>
      ))}
    </Stack>
  );
}
