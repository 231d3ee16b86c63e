import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function RunsPage(): ReactNode {
  const { t } = useTranslation("runs");

  return <PageHeader title={t("title")} />;
}
