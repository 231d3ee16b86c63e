import { useQuery } from "@connectrpc/connect-query";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { HoldBanner } from "./HoldBanner";
import { useHolds } from "./useHolds";

/** The holds that would stop an unsafe command to the device whose id is being typed. */
export function DeviceHolds({ id }: { id: string }): ReactNode {
  const [debounced] = useDebouncedValue(id, 200);
  const { data } = useQuery(DeviceService.method.getDevice, { id }, { enabled: id !== "" && id === debounced });

  return <HoldBanner holds={useHolds(data?.device?.holdIds ?? [])} />;
}
