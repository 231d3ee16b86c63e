import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import type { Job } from "@dakik/client/automation/v1/job";
import { Group, SimpleGrid, Stack, Switch, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { CommandFields } from "../../commands/CommandFields";
import { FitWarning } from "../../forecast/FitWarning";
import { ActionButton } from "../../shared/ActionButton";
import { Card } from "../../shared/Card";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { ErrorAlert } from "../../shared/ErrorAlert";
import { focusRefusedField } from "../../shared/focus";
import { LeaveGuard } from "../../shared/LeaveGuard";
import { ButtonLink } from "../../shared/links";
import { newRequestId } from "../../shared/requestId";
import { focusFirstError, useAction } from "../../shared/useAction";
import { JobSummary } from "../JobSummary";
import { NextTimes } from "../NextTimes";
import { AdvancedFields, checkDurations } from "./AdvancedFields";
import { changedFields, draftOfJob, type JobDraft, jobOfDraft, maskOf, rebase } from "./draft";
import { LabelsInput } from "./LabelsInput";
import { checkLocation, ScheduleFields } from "./ScheduleFields";
import { StaleNotice } from "./StaleNotice";
import { useDevice } from "./useDevice";
import { type DraftForecast, useDraftForecast } from "./useDraftForecast";
import { zoneOf } from "./zone";

const { createJob, updateJob } = AutomationService.method;

interface Props {
  /** The job as the server has it now, or one without an id to start a new one from. */
  job: Job;
  types: CommandType[];
  refetch?: () => unknown;
}

/** Has the server check the form, shows what it would make of it, and saves once that is confirmed. */
export function JobEditor({ job: latest, types, refetch }: Props): ReactNode {
  const { t } = useTranslation(["jobs", "shared"]);
  const navigate = useNavigate();
  const [base, setBase] = useState(() => ({ etag: latest.etag, draft: draftOfJob(latest, types) }));
  const [checked, setChecked] = useState<Job>();
  const form = useForm<JobDraft>({
    initialValues: base.draft,
    validate: (draft) => ({ ...checkLocation(draft), ...checkDurations(draft) }),
  });
  const { device, read: readDevice } = useDevice(form.values.deviceId.trim());
  const zone = zoneOf(form.values.timezone, device, latest);
  const forecast = useDraftForecast(checked);

  // One editor makes one job, however often its dialog is opened.
  const [requestId] = useState(newRequestId);

  const isNew = latest.id === 0n;
  const paths = maskOf(base.draft, form.values);
  const job = { ...jobOfDraft(form.values, zone), id: latest.id };
  const update = { job, updateMask: { paths }, etag: base.etag };

  // The form stays open to typing while the server checks it, and only what was checked may be saved.
  const [submitted, setSubmitted] = useState(update);

  const checking = {
    form,
    fieldPaths: { job: "" },
    onDone: ({ job }: { job?: Job }) => setChecked(job && { ...job, id: latest.id }),
  };
  const checkNew = useAction(createJob, checking);
  const checkChange = useAction(updateJob, checking);
  const check = isNew ? checkNew : checkChange;

  // The error may be for a stale etag, and live refresh may be paused.
  useEffect(() => void (checkChange.errorProps.error && refetch?.()), [checkChange.errorProps.error, refetch]);

  // Which zone is saved depends on the device as it is now, and its id may only just have been typed.
  const lookUp = useMutation({ mutationFn: readDevice });
  const pending = lookUp.isPending || check.pending || forecast.pending;

  function submit(draft: JobDraft, event?: SyntheticEvent<HTMLFormElement>): void {
    if (pending || (event && focusRefusedField(event.currentTarget))) {
      return;
    }

    lookUp.mutate(undefined, {
      onSuccess: (device) => {
        const job = { ...jobOfDraft(draft, zoneOf(draft.timezone, device, latest)), id: latest.id };

        setSubmitted({ ...update, job });

        if (isNew) {
          checkNew.send({ job, validateOnly: true });
        } else {
          checkChange.send({ ...update, job, validateOnly: true });
        }
      },
    });
  }

  function mergeLatest(): void {
    const theirs = draftOfJob(latest, types);

    form.setValues(rebase(base.draft, form.values, theirs));
    setBase({ etag: latest.etag, draft: theirs });
    checkChange.reset();
  }

  const dialogProps = {
    title: t(isNew ? "save.createTitle" : "save.changeTitle"),
    confirm: t("save.confirm"),
    done: t("save.done"),
    requestId,
    children: checked && <SavePreview job={checked} forecast={forecast} />,
    onDone: ({ job }: { job?: Job }) =>
      navigate({ to: "/jobs/$id", params: { id: String(job?.id) }, ignoreBlocker: true }),
    onClose: () => {
      setChecked(undefined);
      refetch?.();
    },
  };

  const stale = latest.etag !== base.etag;
  const asking = checked && !forecast.pending;

  return (
    <form onSubmit={form.onSubmit(submit, (errors) => focusFirstError(form, errors))} noValidate>
      <Stack maw="60rem">
        <Card title={t("what")}>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Stack gap="sm">
              <TextInput label={t("name")} {...form.getInputProps("name")} />
              <TextInput
                label={t("device")}
                description={t(isNew ? "deviceHint" : "deviceFixed")}
                required
                disabled={!isNew}
                autoCapitalize="none"
                {...form.getInputProps("deviceId")}
              />
              <LabelsInput
                value={form.values.labels}
                error={form.errors.labels}
                onChange={(labels) => form.setFieldValue("labels", labels)}
              />
            </Stack>
            <Stack gap="sm">
              <CommandFields form={form} types={types} />
            </Stack>
          </SimpleGrid>
        </Card>

        <Card title={t("when")}>
          <ScheduleFields
            key={base.etag}
            form={form}
            job={{ ...job, timezone: zone.name, createdAt: latest.createdAt }}
            saved={latest}
            zone={zone}
            device={device}
          />
        </Card>

        <AdvancedFields
          form={form}
          zone={zone.name}
          type={types.find(({ name }) => name === form.values.commandType)}
        />

        {stale ? (
          <StaleNotice fields={changedFields(base.draft, draftOfJob(latest, types))} onMerge={mergeLatest} />
        ) : (
          <ErrorAlert {...(lookUp.error ? { error: lookUp.error } : check.errorProps)} />
        )}

        <Group justify="space-between">
          <Switch label={t("enabled")} {...form.getInputProps("enabled", { type: "checkbox" })} />

          <Group gap="xs">
            <ButtonLink variant="default" to={isNew ? "/jobs" : "/jobs/$id"} params={{ id: String(latest.id) }}>
              {t("shared:back")}
            </ButtonLink>
            {/* An empty mask would mean every field that is set. */}
            <ActionButton type="submit" loading={pending} disabled={!isNew && (stale || paths.length === 0)}>
              {t("shared:save")}
            </ActionButton>
          </Group>
        </Group>
      </Stack>

      {paths.length > 0 && <LeaveGuard />}
      {asking && isNew && <ConfirmDialog method={createJob} request={{ job: submitted.job }} {...dialogProps} />}
      {asking && !isNew && <ConfirmDialog method={updateJob} request={submitted} {...dialogProps} />}
    </form>
  );
}

function SavePreview({ job, forecast }: { job: Job; forecast: DraftForecast }): ReactNode {
  const { t } = useTranslation("jobs");

  return (
    <>
      <JobSummary job={job} scheduled />
      <Text>{t(job.nextRunAt ? "save.firstAt" : job.enabled ? "noneLeft" : "noneWhileDisabled")}</Text>
      {job.nextRunAt && <NextTimes times={[job.nextRunAt]} zone={job.timezone} />}
      {forecast.summary && <FitWarning summary={forecast.summary} />}
      {forecast.failed && <Text c="dimmed">{t("save.noForecast")}</Text>}
    </>
  );
}
