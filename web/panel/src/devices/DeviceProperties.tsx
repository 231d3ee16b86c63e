import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { Button, Group } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan, useIsScoped } from "../shared/access";
import { Card } from "../shared/Card";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { formatDuration } from "../shared/format";
import { locationText } from "../shared/location";
import { Time } from "../shared/Time";
import { LastSeen } from "./DeviceStatus";
import { EditDeviceDialog } from "./EditDeviceDialog";
import { RetireDialog } from "./RetireDialog";

export function DeviceProperties({ device }: { device: Device }): ReactNode {
  const { t } = useTranslation(["devices", "shared"]);
  const canUpdate = useCan()(DeviceService.method.updateDevice);
  const scoped = useIsScoped();
  const [dialog, setDialog] = useState<"edit" | "replace" | "retire" | "restore">();
  const close = (): void => setDialog(undefined);
  const { address, timezone, location, maxSilence } = device;

  // Somebody who is limited to some devices may not take one out of the reach of another's stop.
  const actions = (["edit", "replace", device.retired ? "restore" : "retire"] as const).filter(
    (name) => !scoped || name === "edit" || name === "restore",
  );

  const buttons = (
    <Group gap="xs">
      {actions.map((name, position) => (
        <Button key={position} size="xs" variant="default" onClick={() => setDialog(name)}>
          {t(`${name}.open`)}
        </Button>
      ))}
    </Group>
  );

  return (
    <Card title={t("shared:details")} aside={canUpdate && buttons}>
      <DescriptionList>
        <DescriptionItem label={t("lastSeen")}>
          <LastSeen device={device} />
        </DescriptionItem>
        <DescriptionItem label={t("maxSilence")}>
          {maxSilence?.seconds ? formatDuration(maxSilence) : "–"}
        </DescriptionItem>
        <DescriptionItem label={t("address")}>{address}</DescriptionItem>
        <DescriptionItem label={t("timezone")}>{timezone || "–"}</DescriptionItem>
        <DescriptionItem label={t("location")}>{locationText(location) || "–"}</DescriptionItem>
        <DescriptionItem label={t("registered")}>
          <Time value={device.createdAt} />
        </DescriptionItem>
        <DescriptionItem label={t("updated")}>
          <Time value={device.updatedAt} />
        </DescriptionItem>
      </DescriptionList>

      {(dialog === "edit" || dialog === "replace") && (
        <EditDeviceDialog kind={dialog} device={device} onClose={close} />
      )}
      {(dialog === "retire" || dialog === "restore") && <RetireDialog kind={dialog} device={device} onClose={close} />}
    </Card>
  );
}
