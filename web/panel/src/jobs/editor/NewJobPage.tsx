import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCommandTypes } from "../../commands/types";
import { TextLink } from "../../shared/links";
import { PageHeader } from "../../shared/PageHeader";
import { QueryState } from "../../shared/QueryState";
import { newJob } from "./draft";
import { JobEditor } from "./JobEditor";

export function NewJobPage(): ReactNode {
  const { t } = useTranslation("jobs");
  const { device = "" } = useSearch({ from: "/shell/jobs/new" });

  return (
    <>
      <PageHeader
        title={t("new")}
        above={
          <TextLink to="/jobs" fz="sm">
            {t("title")}
          </TextLink>
        }
      />
      <QueryState query={useCommandTypes()}>{(types) => <JobEditor job={newJob(device)} types={types} />}</QueryState>
    </>
  );
}
