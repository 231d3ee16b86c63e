import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { ScrollText } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const auditRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/audit",
  staticData: { needs: AdminService.method.listAuditEntries },
  validateSearch: searchValidator("actor", "action", "resource"),
  component: lazyRouteComponent(() => import("./pages"), "AuditPage"),
});

export const routes = [auditRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/audit",
    section: "administration",
    label: () => t("audit:title"),
    icon: ScrollText,
    needs: AdminService.method.listAuditEntries,
  },
];
