import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { SlidersHorizontal } from "lucide-react";
import { shellRoute } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

const needs = AutomationService.method.listLimits;

const limitsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/limits",
  staticData: { needs },
  component: lazyRouteComponent(() => import("./pages"), "LimitsPage"),
});

export const routes = [limitsRoute] as const;

export const navigation = [
  { to: "/limits", section: "season", label: (): string => t("limits:title"), icon: SlidersHorizontal, needs },
] as const;
