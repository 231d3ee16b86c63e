import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { KeyRound } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

const keysRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/keys",
  staticData: { needs: AdminService.method.listApiKeys },
  component: lazyRouteComponent(() => import("./pages"), "KeysPage"),
});

export const routes = [keysRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/keys",
    section: "administration",
    label: () => t("keys:title"),
    icon: KeyRound,
    needs: AdminService.method.listApiKeys,
  },
];
