import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService, type ListDevicesRequestSchema } from "@dakik/client/automation/v1/device_service";
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Activities } from "../runs/Activities";
import type { Column } from "../shared/DataTable";
import { Labels } from "../shared/labels";
import { PagedTable } from "../shared/PagedTable";
import { DeviceLink } from "../shared/resourceLinks";
import { DeviceStatus, LastSeen } from "./DeviceStatus";

interface Props {
  request: MessageInitShape<typeof ListDevicesRequestSchema>;
  empty: ReactNode;
}

export function DeviceTable({ request, empty }: Props): ReactNode {
  const { t } = useTranslation(["devices", "shared"]);

  const columns: Column<Device>[] = [
    { header: t("device"), cell: (device) => <Name device={device} /> },
    {
      header: t("activities.title"),
      cell: ({ activities }) => (activities.length > 0 ? <Activities activities={activities} brief /> : "–"),
    },
    {
      header: t("lastSeen"),
      cell: (device) => (
        <Text style={{ whiteSpace: "nowrap" }}>
          <LastSeen device={device} />
        </Text>
      ),
    },
    { header: t("shared:status"), cell: (device) => <DeviceStatus device={device} /> },
  ];

  return (
    <PagedTable
      label={t("title")}
      method={DeviceService.method.listDevices}
      request={request}
      rows={(page) => page.devices}
      rowKey={(device) => device.id}
      columns={columns}
      empty={empty}
    />
  );
}

function Name({ device: { id, name, address, labels } }: { device: Device }): ReactNode {
  const { t } = useTranslation("devices");

  return (
    <Stack gap={2} miw="10rem">
      <Text>
        <b>
          <DeviceLink id={id} />
        </b>{" "}
        {name}
      </Text>
      {address !== id && (
        <Text size="xs" c="dimmed">
          {t("address")}: {address}
        </Text>
      )}
      <Labels labels={labels} to="/devices" />
    </Stack>
  );
}
