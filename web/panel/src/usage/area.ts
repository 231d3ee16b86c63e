import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Droplets } from "lucide-react";
import { shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const needs = AutomationService.method.getUsage;

const usageRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/usage",
  staticData: { needs },
  validateSearch: searchValidator("from", "to", "group", "label", "device", "command"),
  component: lazyRouteComponent(() => import("./pages"), "UsagePage"),
});

export const routes = [usageRoute] as const;

export const navigation = [
  { to: "/usage", section: "season", label: (): string => t("usage:title"), icon: Droplets, needs },
] as const;
