import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { CalendarClock } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { en } from "./en";
export { tr } from "./tr";

const jobsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/jobs",
  staticData: { needs: AutomationService.method.listJobs },
  validateSearch: searchValidator("name", "device", "label", "command", "state"),
  component: lazyRouteComponent(() => import("./pages"), "JobsPage"),
});

const newJobRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/jobs/new",
  staticData: { needs: AutomationService.method.createJob },
  validateSearch: searchValidator("device"),
  component: lazyRouteComponent(() => import("./pages"), "NewJobPage"),
});

const importJobsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/jobs/import",
  staticData: { needs: AutomationService.method.importJobs },
  component: lazyRouteComponent(() => import("./pages"), "ImportJobsPage"),
});

const jobRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/jobs/$id",
  staticData: { needs: AutomationService.method.getJob },
  component: lazyRouteComponent(() => import("./pages"), "JobPage"),
});

const editJobRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/jobs/$id/edit",
  staticData: { needs: AutomationService.method.updateJob },
  component: lazyRouteComponent(() => import("./pages"), "EditJobPage"),
});

export const routes = [jobsRoute, newJobRoute, importJobsRoute, jobRoute, editJobRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/jobs",
    section: "devices",
    label: () => t("jobs:title"),
    icon: CalendarClock,
    needs: AutomationService.method.listJobs,
  },
];
