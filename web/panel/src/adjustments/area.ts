import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Percent } from "lucide-react";
import { shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const needs = AutomationService.method.listAdjustments;

const adjustmentsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/adjustments",
  staticData: { needs },
  validateSearch: searchValidator("show"),
  component: lazyRouteComponent(() => import("./pages"), "AdjustmentsPage"),
});

export const routes = [adjustmentsRoute] as const;

export const navigation = [
  { to: "/adjustments", section: "season", label: (): string => t("adjustments:title"), icon: Percent, needs },
] as const;
