import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Alert, Button, Text } from "@mantine/core";
import { CalendarClock, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useMay } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { Empty } from "../../shared/Empty";
import { QueryState } from "../../shared/QueryState";
import { notLive } from "../../shared/queries";
import { type Setup, useSetup } from "../useSetup";

const { createRun } = NotificationService.method;

/** Stands for today while it has no record. */
export function Unprepared(): ReactNode {
  const { t } = useTranslation("mail");
  const may = useMay();
  const setup = useSetup().data;
  const [preparing, setPreparing] = useState(false);

  const hint = setup?.settings.enabled
    ? t("prepare.at", { time: setup.settings.approvalTime, zone: setup.settings.timezone })
    : setup && t("prepare.off");

  return (
    <Empty icon={CalendarClock} title={t("prepare.notYet")} hint={hint}>
      {may(createRun) && setup?.settings.enabled && (
        <Button onClick={() => setPreparing(true)}>{t("prepare.open")}</Button>
      )}

      {preparing && setup && <PrepareDialog setup={setup} onClose={() => setPreparing(false)} />}
    </Empty>
  );
}

function PrepareDialog({ setup, onClose }: { setup: Setup; onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");

  // Each asking reaches the staff service.
  const trial = useQuery(createRun, { validateOnly: true }, { ...notLive, gcTime: 0 });

  return (
    <ConfirmDialog
      method={createRun}
      request={{}}
      title={t("prepare.title")}
      confirm={t("prepare.confirm")}
      done={t("prepare.done")}
      onClose={onClose}
    >
      <QueryState query={trial}>
        {({ run }) => (
          <Text fw={600}>
            {t("prepare.counts", { pending: run?.counts?.pending, excluded: run?.counts?.excluded })}
          </Text>
        )}
      </QueryState>

      <Text>{t("prepare.hint")}</Text>

      {setup.settings.autoApprove && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t(setup.readiness.notificationDue ? "prepare.autoNow" : "prepare.autoLater")}
        </Alert>
      )}
    </ConfirmDialog>
  );
}
