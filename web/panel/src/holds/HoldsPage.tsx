import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function HoldsPage(): ReactNode {
  const { t } = useTranslation("holds");

  return <PageHeader title={t("title")} />;
}
