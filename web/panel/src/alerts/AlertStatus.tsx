import { type Alert, AlertSeverity } from "@dakik/client/admin/v1/alert";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "../shared/StatusBadge";
import type { NoticeTone } from "./NoticeRow";

export function toneOf({ resolvedAt, severity }: Alert): NoticeTone {
  if (resolvedAt) {
    return "quiet";
  }

  return severity === AlertSeverity.CRITICAL ? "bad" : "warning";
}

export function AlertBadge({ alert }: { alert: Alert }): ReactNode {
  const { t } = useTranslation("alerts");

  return <StatusBadge tone={toneOf(alert)}>{t(`tone.${toneOf(alert)}`)}</StatusBadge>;
}
