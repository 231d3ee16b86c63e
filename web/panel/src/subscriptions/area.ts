import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Send } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

const subscriptionsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/subscriptions",
  staticData: { needs: AdminService.method.listSubscriptions },
  component: lazyRouteComponent(() => import("./pages"), "SubscriptionsPage"),
});

export const routes = [subscriptionsRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/subscriptions",
    section: "administration",
    label: () => t("subscriptions:title"),
    icon: Send,
    needs: AdminService.method.listSubscriptions,
  },
];
