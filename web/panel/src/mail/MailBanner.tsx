import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Alert } from "@mantine/core";
import { MailX, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { TextLink } from "../shared/links";
import { useMailConfig } from "./useMailConfig";

/** The shell renders this above every page, for every role. */
export function MailBanner(): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const settings = useMailConfig().data?.settings;

  // The daily mail starts switched off, so the banner stays hidden until somebody has set it up.
  if (!settings?.updatedAt || (settings.enabled && !settings.autoApprove)) {
    return null;
  }

  return (
    <Alert
      role="status"
      color={settings.enabled ? "yellow" : "red"}
      icon={settings.enabled ? <Zap size={18} /> : <MailX size={18} />}
      py="xs"
      mb="md"
    >
      {settings.enabled
        ? t("banner.auto", { time: settings.notificationTime, zone: settings.timezone })
        : t(settings.autoApprove ? "banner.offAndAuto" : "banner.off")}{" "}
      {can(NotificationService.method.updateSettings) && (
        <TextLink to="/mail/settings" c="inherit" underline="always">
          {t("banner.change")}
        </TextLink>
      )}
    </Alert>
  );
}
