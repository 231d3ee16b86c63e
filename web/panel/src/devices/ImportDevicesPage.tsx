import { DeviceService } from "@dakik/client/automation/v1/device_service";
import type { ReactNode } from "react";
import { SummaryImportPage } from "../jobs/SummaryImportPage";
import { clientOf } from "../shared/queries";

export function ImportDevicesPage(): ReactNode {
  return <SummaryImportPage importKind="devices" method={clientOf(DeviceService).importDevices} />;
}
