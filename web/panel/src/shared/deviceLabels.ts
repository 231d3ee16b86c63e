import { useQuery } from "@connectrpc/connect-query";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { type Label, labelText } from "./labels";
import { noLiveRefresh } from "./queries";

/** The labels that devices have, the commonest first, and how each is written. */
export function useDeviceLabels(): { labels: Label[]; texts: string[] } {
  const { data } = useQuery(DeviceService.method.listDeviceLabels, {}, noLiveRefresh);
  const labels = data?.labels.map(({ key, value }): Label => [key, value]) ?? [];

  return { labels, texts: [...new Set(labels.map(labelText))] };
}
