import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function WorkflowPage(): ReactNode {
  const { t } = useTranslation("workflows");

  return <PageHeader title={t("title")} />;
}
