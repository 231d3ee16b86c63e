import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Mail } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";
import { searchValidator } from "../shared/search";

export { MailBanner } from "./MailBanner";
export { en, tr } from "./translations";

const mailRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail",
  staticData: { needs: NotificationService.method.listRuns },
  component: lazyRouteComponent(() => import("./pages"), "MailPage"),
});

const dayRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/$date",
  staticData: { needs: NotificationService.method.getRun },
  validateSearch: searchValidator("search", "status"),
  component: lazyRouteComponent(() => import("./pages"), "DayPage"),
});

const blocklistRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/blocklist",
  staticData: { needs: NotificationService.method.listBlocklist },
  validateSearch: searchValidator("search"),
  component: lazyRouteComponent(() => import("./pages"), "BlocklistPage"),
});

const importBlocklistRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/blocklist/import",
  staticData: { needs: NotificationService.method.importBlocklist },
  component: lazyRouteComponent(() => import("./pages"), "ImportBlocklistPage"),
});

const rosterRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/roster",
  staticData: { needs: NotificationService.method.getRoster },
  validateSearch: searchValidator("search", "date"),
  component: lazyRouteComponent(() => import("./pages"), "RosterPage"),
});

const importRosterRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/roster/import",
  staticData: { needs: NotificationService.method.importRoster },
  component: lazyRouteComponent(() => import("./pages"), "ImportRosterPage"),
});

const approversRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/approvers",
  staticData: { needs: NotificationService.method.listApprovers },
  component: lazyRouteComponent(() => import("./pages"), "ApproversPage"),
});

const reportRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/report",
  staticData: { needs: NotificationService.method.getReport },
  validateSearch: searchValidator("month"),
  component: lazyRouteComponent(() => import("./pages"), "ReportPage"),
});

const personRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/person",
  staticData: { needs: NotificationService.method.exportPerson },
  component: lazyRouteComponent(() => import("./pages"), "PersonPage"),
});

const templateRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/template",
  staticData: { needs: NotificationService.method.updateSettings },
  component: lazyRouteComponent(() => import("./pages"), "TemplatePage"),
});

const settingsRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/settings",
  staticData: { needs: NotificationService.method.updateSettings },
  component: lazyRouteComponent(() => import("./pages"), "SettingsPage"),
});

export const routes = [
  mailRoute,
  dayRoute,
  blocklistRoute,
  importBlocklistRoute,
  rosterRoute,
  importRosterRoute,
  approversRoute,
  reportRoute,
  personRoute,
  templateRoute,
  settingsRoute,
] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/mail",
    section: "mail",
    label: () => t("mail:title"),
    icon: Mail,
    needs: NotificationService.method.listRuns,
  },
];
