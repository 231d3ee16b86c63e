import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCommandTypes } from "../../commands/types";
import { parseId } from "../../shared/id";
import { PageHeader } from "../../shared/PageHeader";
import { Loading, QueryState } from "../../shared/QueryState";
import { JobLink } from "../../shared/resourceLinks";
import { JobEditor } from "./JobEditor";

export function EditJobPage(): ReactNode {
  const { t } = useTranslation("jobs");
  const query = useQuery(AutomationService.method.getJob, {
    id: parseId(useParams({ from: "/shell/jobs/$id/edit" }).id),
  });
  const types = useCommandTypes();
  const job = query.data?.job;

  // The editor starts from what it is first given, which must not be a copy from an earlier visit.
  const fresh = query.isFetchedAfterMount && types.isFetchedAfterMount;

  return (
    <>
      <PageHeader title={t("editTitle")} above={<Text>{job && <JobLink job={job} />}</Text>} />

      {fresh ? (
        <QueryState query={query}>
          {({ job }) => (
            <QueryState query={types}>
              {(types) => job && <JobEditor job={job} types={types} refetch={query.refetch} />}
            </QueryState>
          )}
        </QueryState>
      ) : (
        <Loading />
      )}
    </>
  );
}
