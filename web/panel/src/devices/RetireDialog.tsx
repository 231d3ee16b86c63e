import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { Alert, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Activities } from "../runs/Activities";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { useHasOpenHoldRun } from "./useHasOpenHoldRun";

interface Props {
  kind: "retire" | "restore";
  device: Device;
  onClose: () => void;
}

/** Takes a device out of service, or puts it back. */
export function RetireDialog({ kind, device: { id, etag, activities }, onClose }: Props): ReactNode {
  const { t } = useTranslation("devices");
  const retired = kind === "retire";
  const unconfirmed = useHasOpenHoldRun(id);

  return (
    <ConfirmDialog
      method={DeviceService.method.updateDevice}
      request={{ device: { id, retired }, updateMask: { paths: ["retired"] }, etag }}
      title={t(`${kind}.title`, { id })}
      confirm={t(`${kind}.confirm`)}
      done={t(`${kind}.done`)}
      danger={retired}
      onClose={onClose}
    >
      <Text>{t(`${kind}.warning`)}</Text>

      {retired && activities.length > 0 && (
        <Alert role="status" color="orange" icon={<TriangleAlert size={18} />} title={t("retire.running")}>
          <Activities activities={activities} brief />
        </Alert>
      )}

      {retired && unconfirmed && (
        <Alert role="status" color="orange" icon={<TriangleAlert size={18} />} title={t("retire.unconfirmed")} />
      )}
    </ConfirmDialog>
  );
}
