import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Alert, Button, Text } from "@mantine/core";
import { CalendarClock, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { Empty } from "../../shared/Empty";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { type MailConfig, useMailConfig } from "../useMailConfig";

const { createRun } = NotificationService.method;

/** Shown for today while it has no record. */
export function Unprepared(): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const config = useMailConfig().data;
  const [preparing, setPreparing] = useState(false);

  const hint = config?.settings.enabled
    ? t("prepare.at", { time: config.settings.approvalTime, zone: config.settings.timezone })
    : config && t("prepare.off");

  return (
    <Empty icon={CalendarClock} title={t("prepare.notYet")} hint={hint}>
      {can(createRun) && config?.settings.enabled && (
        <Button onClick={() => setPreparing(true)}>{t("prepare.open")}</Button>
      )}

      {preparing && config && <PrepareDialog config={config} onClose={() => setPreparing(false)} />}
    </Empty>
  );
}

function PrepareDialog({ config, onClose }: { config: MailConfig; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");

  // Each asking reaches the staff service.
  const preview = useQuery(createRun, { validateOnly: true }, { ...noLiveRefresh, gcTime: 0 });

  return (
    <ConfirmDialog
      method={createRun}
      request={{}}
      title={t("prepare.title")}
      confirm={t("prepare.confirm")}
      done={t("prepare.done")}
      onClose={onClose}
    >
      <QueryState query={preview}>
        {({ run }) => (
          <Text fw={600}>
            {t("prepare.counts", { pending: run?.counts?.pending, excluded: run?.counts?.excluded })}
          </Text>
        )}
      </QueryState>

      <Text>{t("prepare.hint")}</Text>

      {config.settings.autoApprove && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t(config.readiness.notificationDue ? "prepare.autoNow" : "prepare.autoLater")}
        </Alert>
      )}
    </ConfirmDialog>
  );
}
