export { DevicePage } from "./DevicePage";
export { DevicesPage } from "./DevicesPage";
export { ImportDevicesPage } from "./ImportDevicesPage";
