import { useQuery } from "@connectrpc/connect-query";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { useQuery as useOwnQuery } from "@tanstack/react-query";
import { clientOf, noLiveRefresh } from "../shared/queries";

/** Whether one device is retired. */
export function useIsRetired(id: string | undefined): boolean {
  return useQuery(DeviceService.method.getDevice, { id }, { enabled: id !== undefined }).data?.device?.retired ?? false;
}

/** The ids of all retired devices. They may be many and seldom change, so live refresh leaves them alone. */
export function useRetiredIds(): Set<string> | undefined {
  return useOwnQuery({ queryKey: ["retiredIds"], queryFn: readRetiredIds, ...noLiveRefresh }).data;
}

async function readRetiredIds({ signal }: { signal: AbortSignal }): Promise<Set<string>> {
  const ids = new Set<string>();
  let pageToken = "";

  do {
    const page = await clientOf(DeviceService).listDevices({ retired: true, pageSize: 1000, pageToken }, { signal });

    for (const { id } of page.devices) {
      ids.add(id);
    }

    pageToken = page.nextPageToken;
  } while (pageToken);

  return ids;
}
