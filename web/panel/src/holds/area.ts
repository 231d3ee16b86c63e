import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { CirclePause } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const holdsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/holds",
  staticData: { needs: AutomationService.method.listHolds },
  validateSearch: searchValidator("show"),
  component: lazyRouteComponent(() => import("./pages"), "HoldsPage"),
});

const holdRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/holds/$id",
  staticData: { needs: AutomationService.method.getHold },
  component: lazyRouteComponent(() => import("./pages"), "HoldPage"),
});

export const routes = [holdsRoute, holdRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/holds",
    section: "devices",
    label: () => t("holds:title"),
    icon: CirclePause,
    needs: AutomationService.method.listHolds,
  },
];
