import { useQuery } from "@connectrpc/connect-query";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { Alert } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { TextLink } from "../shared/links";
import { noLiveRefresh } from "../shared/queries";

const { listSubscriptions } = AdminService.method;

/** Suggests a subscription to an admin while there is none. It can be closed, since Prometheus may do the telling. */
export function SubscribeHint(): ReactNode {
  const { t } = useTranslation("overview");
  const [closed, setClosed] = useLocalStorage({ key: "dakik-subscribe-hint-closed", defaultValue: false });
  const enabled = useCan()(listSubscriptions) && !closed;
  const { data } = useQuery(listSubscriptions, { pageSize: 1 }, { ...noLiveRefresh, enabled });

  if (!enabled || data?.subscriptions.length !== 0) {
    return null;
  }

  return (
    <Alert
      role="status"
      color="blue"
      icon={<Send size={18} />}
      py="xs"
      withCloseButton
      closeButtonLabel={t("subscribe.close")}
      onClose={() => setClosed(true)}
    >
      {t("subscribe.hint")}{" "}
      <TextLink to="/subscriptions" c="inherit" fw={600} underline="always">
        {t("subscribe.link")}
      </TextLink>
    </Alert>
  );
}
