import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Alert, NativeSelect, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import type { MailConfig } from "../useMailConfig";
import { LargeDayAlert } from "./DaySummary";
import { formatNearDay } from "./dates";

const { createRun } = NotificationService.method;

interface Props {
  /** The days to choose from. */
  dates: string[];
  config: MailConfig;
  onClose: () => void;
}

export function PrepareDialog({ dates, config, onClose }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const [date, setDate] = useState(dates[0] ?? "");

  // Each asking reaches the staff service.
  const preview = useQuery(createRun, { date, validateOnly: true }, { ...noLiveRefresh, gcTime: 0 });
  const run = preview.data?.run;
  const isToday = date === config.readiness.today;

  return (
    <ConfirmDialog
      method={createRun}
      request={{ date }}
      title={isToday ? t("prepare.title") : t("prepare.titleAhead", { day: formatNearDay(date) })}
      confirm={t("prepare.confirm")}
      done={t("prepare.done")}
      onClose={onClose}
    >
      {dates.length > 1 && (
        <NativeSelect
          label={t("days.date")}
          data={dates.map((value) => ({ value, label: formatNearDay(value) }))}
          value={date}
          onChange={(event) => setDate(event.currentTarget.value)}
        />
      )}

      <QueryState query={preview}>
        {() => (
          <Text fw={600}>
            {t("prepare.counts", { pending: run?.counts?.pending, excluded: run?.counts?.excluded })}
          </Text>
        )}
      </QueryState>

      <Text>{t("prepare.hint")}</Text>
      {run && <LargeDayAlert run={run} />}

      {config.settings.autoApprove && !run?.unusuallyLarge && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t(isToday && config.readiness.notificationDue ? "prepare.autoNow" : "prepare.autoLater")}
        </Alert>
      )}
    </ConfirmDialog>
  );
}
