import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { useQuery } from "@connectrpc/connect-query";
import { reasonOf, violationsOf } from "@dakik/client";
import { AutomationService, PreviewScheduleRequestSchema } from "@dakik/client/automation/v1/automation_service";
import type { Job } from "@dakik/client/automation/v1/job";
import { Paper, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeSchedule } from "../../schedule/describe";
import { previewRequest } from "../../schedule/preview";
import { explainError, explainViolation } from "../../shared/errors";
import { Loading } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { NextTimes } from "../NextTimes";

const schema = PreviewScheduleRequestSchema;

/** Updates as the schedule is typed: its description, and its next times from the code that will fire it. */
export function SchedulePreview({ job, saved }: { job: Job; saved: Job }): ReactNode {
  const { t } = useTranslation("jobs");

  const asked = create(schema, previewRequest(job, 5));

  // A new expression is judged as it was typed.
  const typed = toJsonString(
    schema,
    job.scheduleExpr === saved.scheduleExpr ? asked : { ...asked, scheduleExpr: job.scheduleExpr },
  );
  const [debounced] = useDebouncedValue(typed, 200);
  const request = fromJsonString(schema, debounced);

  const { data, error, isPlaceholderData } = useQuery(AutomationService.method.previewSchedule, request, {
    ...noLiveRefresh,
    gcTime: 0,
    enabled: request.scheduleExpr !== "",
    placeholderData: keepPreviousData,
  });

  const outdated = typed !== debounced || isPlaceholderData;
  const [violation] = violationsOf(error);

  return (
    <Paper bg="var(--dakik-canvas)" p="md" mih="13rem" role="group" aria-label={t("preview")} aria-busy={outdated}>
      {job.scheduleExpr === "" ? (
        <Text c="dimmed">{t("previewHint")}</Text>
      ) : error ? (
        <Text c="var(--mantine-color-error)" role="status">
          {violation ? explainViolation(reasonOf(error), violation) : explainError(error)}
        </Text>
      ) : data ? (
        <Stack gap="xs" opacity={outdated ? 0.5 : 1}>
          <Text fw={600} size="md" role="status" mih="1lh">
            {!outdated && (describeSchedule(request) ?? t("nextTimes"))}
          </Text>
          <NextTimes times={data.times} zone={data.timezone} />
        </Stack>
      ) : (
        <Loading />
      )}
    </Paper>
  );
}
