import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { SettingsSchema } from "@dakik/client/notification/v1/settings";
import { Alert, Radio, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { Loading } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { useUpcoming } from "../day/useUpcoming";
import type { MailConfig } from "../useMailConfig";
import { Consequences } from "./Consequences";

const { updateSettings } = NotificationService.method;

export const switchTexts = { enabled: "sending", autoApprove: "auto" } as const;

export type SwitchName = keyof typeof switchTexts;

interface Props {
  name: SwitchName;
  onClose: () => void;
}

function flip(name: SwitchName, on: boolean) {
  return { settings: { [name]: on }, updateMask: { paths: [SettingsSchema.field[name].name] } };
}

/** It sends no etag and waits for no check, so that nothing stands in the way of a stop. */
export function SwitchOffDialog({ name, onClose }: Props): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <ConfirmDialog
      method={updateSettings}
      request={flip(name, false)}
      title={t(`${switchTexts[name]}.off.title`)}
      confirm={t(`${switchTexts[name]}.off.open`)}
      done={t("edit.saved")}
      danger={name === "enabled"}
      onClose={onClose}
    >
      <Text>{t(`${switchTexts[name]}.off.warning`)}</Text>
    </ConfirmDialog>
  );
}

/** It cannot be confirmed until the server has said what would be mailed, and any old greetings have been decided on. */
export function SwitchOnDialog({ name, config, onClose }: Props & { config: MailConfig }): ReactNode {
  const { t } = useTranslation("mail");
  const [overdue, setOverdue] = useState<string | null>(null);
  const check = useQuery(updateSettings, { ...flip(name, true), validateOnly: true }, { ...noLiveRefresh, gcTime: 0 });
  const upcoming = useUpcoming().data;

  const bothOn = config.settings[name === "enabled" ? "autoApprove" : "enabled"];
  const count = check.data?.overdueCount ?? 0;

  // The server cannot count the people of a day that it has not prepared.
  const sendsUnprepared = bothOn && config.readiness.notificationDue && upcoming?.runs[0]?.date !== upcoming?.today;

  return (
    <ConfirmDialog
      method={updateSettings}
      request={{ ...flip(name, true), etag: config.settings.etag, excludeOverdue: overdue === "exclude" }}
      title={t(`${switchTexts[name]}.on.title`)}
      confirm={t(`${switchTexts[name]}.on.open`)}
      done={t("edit.saved")}
      disabled={!check.data || (count > 0 && overdue === null)}
      onClose={onClose}
    >
      <Text>{t(`${switchTexts[name]}.on.warning`)}</Text>

      {check.isPending && <Loading />}
      <ErrorAlert error={check.error} />
      {check.data && <Consequences checked={check.data} />}

      {sendsUnprepared && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t("settings.atOnce")}
        </Alert>
      )}

      {count > 0 && (
        <Radio.Group
          label={t("overdue.question", { count })}
          description={t("overdue.hint")}
          value={overdue}
          onChange={setOverdue}
        >
          <Stack gap="sm" mt="sm">
            <Radio value="exclude" label={t("overdue.exclude")} />
            <Radio value="send" label={t("overdue.send")} />
          </Stack>
        </Radio.Group>
      )}
    </ConfirmDialog>
  );
}
