import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../shared/PageHeader";

export function DayPage(): ReactNode {
  const { t } = useTranslation("mail");

  return <PageHeader title={t("title")} />;
}
