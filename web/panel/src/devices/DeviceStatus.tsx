import type { Device } from "@dakik/client/automation/v1/device";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";

const tones = { retired: "quiet", held: "waiting", inService: "good" } as const;

export function DeviceStatus({ device }: { device: Device }): ReactNode {
  const { t } = useTranslation("devices");
  const state = device.retired ? "retired" : device.holdIds.length > 0 ? "held" : "inService";

  return <StatusBadge tone={tones[state]}>{t(`state.${state}`)}</StatusBadge>;
}

export function LastSeen({ device }: { device: Device }): ReactNode {
  const { t } = useTranslation("devices");

  return device.lastSeenAt ? <Time value={device.lastSeenAt} relative /> : t("neverSeen");
}
