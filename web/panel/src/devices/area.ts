import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Cpu } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const { getDevice, importDevices, listDevices } = DeviceService.method;

const devicesRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/devices",
  staticData: { needs: listDevices },
  validateSearch: searchValidator("search", "label", "state", "silent"),
  component: lazyRouteComponent(() => import("./pages"), "DevicesPage"),
});

const importDevicesRoute = createRoute({
  getParentRoute: () => shellRoute,
  // "/devices/import" is the page of a device whose id is "import".
  path: "/devices/import/file",
  staticData: { needs: importDevices },
  component: lazyRouteComponent(() => import("./pages"), "ImportDevicesPage"),
});

const deviceRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/devices/$id",
  staticData: { needs: getDevice },
  component: lazyRouteComponent(() => import("./pages"), "DevicePage"),
});

export const routes = [devicesRoute, importDevicesRoute, deviceRoute] as const;

export const navigation: NavigationEntry[] = [
  { to: "/devices", section: "devices", label: () => t("devices:title"), icon: Cpu, needs: listDevices },
];
