import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function DevicePage(): ReactNode {
  const { t } = useTranslation("devices");

  return <PageHeader title={t("title")} />;
}
