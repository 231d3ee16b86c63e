import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function NewJobPage(): ReactNode {
  const { t } = useTranslation("jobs");

  return <PageHeader title={t("title")} />;
}
