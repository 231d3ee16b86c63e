import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { newJobRoute } from "./area";
import { useCommandTypes } from "./command/types";
import { newJob } from "./editor/draft";
import { JobEditor } from "./editor/JobEditor";

export function NewJobPage(): ReactNode {
  const { t } = useTranslation("jobs");
  const { device = "" } = newJobRoute.useSearch();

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
