import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function OverviewPage(): ReactNode {
  const { t } = useTranslation("overview");

  return <PageHeader title={t("title")} />;
}
