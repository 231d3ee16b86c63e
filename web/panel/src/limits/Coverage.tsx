import type { Limit, LimitStatus } from "@dakik/client/automation/v1/limit";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Caution } from "../shared/Caution";

export interface LimitWithStatus {
  limit: Limit;
  status: LimitStatus | undefined;
}

/** The devices that a limit covers, and those that it was probably meant to. */
export function Coverage({ limit, status }: LimitWithStatus): ReactNode {
  const { t } = useTranslation("limits");

  if (!status) {
    return null;
  }

  const { deviceCount, groupCount, ungroupedDeviceCount } = status;
  const devices = t("coverage.devices", { count: deviceCount });

  return (
    <>
      {deviceCount === 0 ? (
        <Caution>{t("coverage.none")}</Caution>
      ) : (
        <Text>{limit.groupBy ? t("coverage.groups", { devices, count: groupCount }) : devices}</Text>
      )}
      {ungroupedDeviceCount > 0 && (
        <Caution>{t("coverage.ungrouped", { count: ungroupedDeviceCount, key: limit.groupBy })}</Caution>
      )}
    </>
  );
}
