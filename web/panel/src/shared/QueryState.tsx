import { Alert, Button, Skeleton, Stack } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CloudOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Empty } from "./Empty";
import { explainError } from "./errors";

interface Props<Data> {
  query: UseQueryResult<Data, Error>;
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, or else that it is loading or why it failed. Data stays when only a refresh fails. */
export function QueryState<Data>({ query, children }: Props<Data>): ReactNode {
  const { t } = useTranslation();

  // A query without data forgets its error at each refresh, and the page would flicker between the two.
  const [lastError, setLastError] = useState(query.error);
  const error = query.error ?? (query.isPending && query.errorUpdateCount > 0 ? lastError : null);

  if (error !== lastError) {
    setLastError(error);
  }

  if (query.data !== undefined) {
    return (
      <>
        {error && (
          <Alert color="yellow" icon={<CloudOff size={18} />} mb="sm">
            {t("stale")} {explainError(error)}
          </Alert>
        )}
        {children(query.data)}
      </>
    );
  }

  if (error) {
    return (
      <div role="alert">
        <Empty icon={CloudOff} title={t("notLoaded")} hint={explainError(error)}>
          <Button variant="default" onClick={() => query.refetch()}>
            {t("retry")}
          </Button>
        </Empty>
      </div>
    );
  }

  return <Loading />;
}

export function Loading(): ReactNode {
  const { t } = useTranslation();

  return (
    <Stack gap="xs" role="status" aria-label={t("loading")}>
      <Skeleton height={36} />
      <Skeleton height={36} opacity={0.7} />
      <Skeleton height={36} opacity={0.4} />
    </Stack>
  );
}
