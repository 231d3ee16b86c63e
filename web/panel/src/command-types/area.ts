import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Braces } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

const commandTypesRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/command-types",
  staticData: { needs: AutomationService.method.listCommandTypes },
  component: lazyRouteComponent(() => import("./pages"), "CommandTypesPage"),
});

export const routes = [commandTypesRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/command-types",
    section: "administration",
    label: () => t("commandTypes:title"),
    icon: Braces,
    needs: AutomationService.method.listCommandTypes,
  },
];
