import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function ExecutionsPage(): ReactNode {
  const { t } = useTranslation("executions");

  return <PageHeader title={t("title")} />;
}
