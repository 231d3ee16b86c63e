import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Activity } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const runsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/runs",
  staticData: { needs: AutomationService.method.listRuns },
  validateSearch: searchValidator("status", "device", "job", "label", "command", "hold", "from", "until"),
  component: lazyRouteComponent(() => import("./pages"), "RunsPage"),
});

const runRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/runs/$id",
  staticData: { needs: AutomationService.method.getRun },
  component: lazyRouteComponent(() => import("./pages"), "RunPage"),
});

export const routes = [runsRoute, runRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/runs",
    section: "devices",
    label: () => t("runs:title"),
    icon: Activity,
    needs: AutomationService.method.listRuns,
  },
];
