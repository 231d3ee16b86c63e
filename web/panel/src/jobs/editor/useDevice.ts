import { Code, ConnectError } from "@connectrpc/connect";
import { createQueryOptions } from "@connectrpc/connect-query";
import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { noLiveRefresh, transport } from "../../shared/queries";

interface TypedDevice {
  /** Undefined until it has been read, and if it is not registered. */
  device?: Device;
  /** Reads it now, for a form that is sent before typing has paused. It fails if the answer is not known. */
  read: () => Promise<Device | undefined>;
}

// Saving registers an unknown device, and the job's own check says what is wrong with an id.
const noSuchDevice = [Code.NotFound, Code.InvalidArgument, Code.PermissionDenied];

/** The device whose id is being typed. */
export function useDevice(id: string): TypedDevice {
  const queryClient = useQueryClient();
  const [debounced] = useDebouncedValue(id, 200);
  const options = { ...createQueryOptions(DeviceService.method.getDevice, { id }, { transport }), ...noLiveRefresh };
  const { data } = useQuery({ ...options, enabled: id !== "" && id === debounced });

  async function read(): Promise<Device | undefined> {
    try {
      return (await queryClient.fetchQuery(options)).device;
    } catch (error) {
      if (noSuchDevice.includes(ConnectError.from(error).code)) {
        return undefined;
      }

      throw error;
    }
  }

  return { device: data?.device, read };
}
