import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Gauge } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const overviewRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/",
  validateSearch: searchValidator("range"),
  staticData: { needs: AdminService.method.getStatus },
  component: lazyRouteComponent(() => import("./pages"), "OverviewPage"),
});

export const routes = [overviewRoute] as const;

export const navigation: NavigationEntry[] = [
  { to: "/", section: "top", label: () => t("overview:title"), icon: Gauge, needs: AdminService.method.getStatus },
];
