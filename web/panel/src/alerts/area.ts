import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Bell } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";
import { OpenCount } from "./OpenCount";

export { AlertsBanner } from "./AlertsBanner";
export { en } from "./en";
export { tr } from "./tr";

// The server's mails and webhooks link to both paths.
const alertsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/alerts",
  staticData: { needs: AdminService.method.listAlerts },
  validateSearch: searchValidator("state", "kind"),
  component: lazyRouteComponent(() => import("./pages"), "AlertsPage"),
});

const alertRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/alerts/$id",
  staticData: { needs: AdminService.method.getAlert },
  validateSearch: searchValidator("state"),
  component: lazyRouteComponent(() => import("./pages"), "AlertPage"),
});

export const routes = [alertsRoute, alertRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/alerts",
    section: "top",
    label: () => t("alerts:title"),
    icon: Bell,
    badge: OpenCount,
    needs: AdminService.method.listAlerts,
  },
];
