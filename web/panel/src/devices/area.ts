import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { type NavigationEntry, shellRoute } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

const deviceRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/devices/$id",
  staticData: { needs: AutomationService.method.listRuns },
  component: lazyRouteComponent(() => import("./pages"), "DevicePage"),
});

export const routes = [deviceRoute] as const;

export const navigation: NavigationEntry[] = [];
