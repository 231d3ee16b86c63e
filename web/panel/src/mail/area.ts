import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { t } from "i18next";
import { Mail } from "lucide-react";
import { type NavigationEntry, shellRoute } from "../shared/area";

export { en } from "./en";
export { MailBanner } from "./MailBanner";
export { tr } from "./tr";

export const mailRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail",
  staticData: { needs: NotificationService.method.listRuns },
  component: lazyRouteComponent(() => import("./pages"), "MailPage"),
});

export const dayRoute = createRoute({
  getParentRoute: () => shellRoute,
  path: "/mail/$date",
  staticData: { needs: NotificationService.method.getRun },
  component: lazyRouteComponent(() => import("./pages"), "DayPage"),
});

export const routes = [mailRoute, dayRoute] as const;

export const navigation: NavigationEntry[] = [
  {
    to: "/mail",
    section: "mail",
    label: () => t("mail:title"),
    icon: Mail,
    needs: NotificationService.method.listRuns,
  },
];
