import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { Alert } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import { Bell } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { TextLink } from "../shared/links";
import { countText, useOpenAlerts, worstColor } from "./useOpenAlerts";

/** The shell renders this above every page. It tells those who have no overview of their open alerts. */
export function AlertsBanner(): ReactNode {
  const { t } = useTranslation("alerts");
  const hasOverview = useCan()(AdminService.method.getStatus);
  const { pathname } = useLocation();
  const { data } = useOpenAlerts();

  if (hasOverview || pathname.startsWith("/alerts") || !data?.alerts[0]) {
    return null;
  }

  return (
    <Alert
      role="status"
      color={worstColor(data)}
      icon={<Bell size={18} />}
      py="xs"
      mb="md"
      style={{ overflowWrap: "anywhere" }}
    >
      <TextLink to="/alerts" c="inherit" fw={600} underline="always">
        {t("banner", { count: data.alerts.length, number: countText(data) })}
      </TextLink>{" "}
      · {data.alerts[0].summary}
    </Alert>
  );
}
