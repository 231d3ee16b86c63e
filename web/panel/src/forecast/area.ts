import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { ChartGantt } from "lucide-react";
import { shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const needs = AutomationService.method.forecast;

const forecastRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/forecast",
  staticData: { needs },
  validateSearch: searchValidator("label", "device", "group", "from", "days", "outcome", "day", "view"),
  component: lazyRouteComponent(() => import("./pages"), "ForecastPage"),
});

export const routes = [forecastRoute] as const;

export const navigation = [
  { to: "/forecast", section: "season", label: (): string => t("forecast:title"), icon: ChartGantt, needs },
] as const;
