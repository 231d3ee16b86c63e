import { useQuery } from "@connectrpc/connect-query";
import { AutomationService, type ImportHoldsResponse } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import { Alert, Checkbox, Stack, Text, Title } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useDebouncedValue } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ZoneInput } from "../schedule/ZoneInput";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { Counts } from "../shared/Counts";
import { ErrorAlert } from "../shared/ErrorAlert";
import { formatTime } from "../shared/format";
import { Loading } from "../shared/QueryState";
import { noLiveRefresh } from "../shared/queries";
import { browserZone } from "../shared/timeZone";
import { FilePicker } from "../spreadsheet/FilePicker";
import type { ChosenFile } from "../spreadsheet/importer";
import { describePeriod } from "./describe";
import { blankDraft, type HoldDraft } from "./draft";
import { useTarget } from "./useTarget";

const { importHolds } = AutomationService.method;

/** Makes a hold of each coming event of a calendar, once the server's dry run has shown them. */
export function ImportHoldsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation("holds");
  const form = useForm<HoldDraft>({ initialValues: blankDraft });
  const { target: hold, scoped, fields } = useTarget(form);
  const [file, setFile] = useState<ChosenFile>();
  const [timezone, setTimezone] = useState("");

  const request = { calendar: file?.content, hold, timezone: timezone.trim() };
  const ready = file !== undefined && scoped;
  const typed = JSON.stringify([hold, timezone]);
  const [debounced] = useDebouncedValue(typed, 300);

  const { data: plan, error } = useQuery(
    importHolds,
    { ...request, validateOnly: true },
    { ...noLiveRefresh, gcTime: 0, enabled: ready && typed === debounced },
  );

  return (
    <ConfirmDialog
      method={importHolds}
      request={request}
      title={t("import.open")}
      confirm={t("import.confirm")}
      done={({ holds, released }) => t("import.done", { created: holds.length, calledOff: released.length })}
      disabled={!plan || plan.holds.length + plan.released.length === 0}
      size="lg"
      onClose={onClose}
    >
      <Text c="dimmed">{t("import.hint")}</Text>
      <FilePicker kind="calendar" file={file} onChoose={setFile} />
      {fields}
      <Checkbox
        label={t("stopAtStart")}
        description={t("stopAtStartHint")}
        {...form.getInputProps("stop", { type: "checkbox" })}
      />
      <ZoneInput
        label={t("import.timezone")}
        description={t("import.timezoneHint")}
        placeholder={plan?.timezone}
        openOnFocus={false}
        value={timezone}
        onChange={setTimezone}
      />

      <Stack gap="sm" role="group" aria-label={t("import.preview")}>
        {!ready && <Text c="dimmed">{t("import.incomplete")}</Text>}
        {ready && (error ? <ErrorAlert error={error} /> : plan ? <Plan plan={plan} /> : <Loading />)}
      </Stack>
    </ConfirmDialog>
  );
}

function Plan({ plan }: { plan: ImportHoldsResponse }): ReactNode {
  const { t } = useTranslation("holds");
  const { holds, released, leftOut, existingCount, skippedCount, importAgainBefore } = plan;

  return (
    <>
      <Counts
        counts={[
          [t("import.created"), holds.length],
          [t("import.existing"), existingCount],
          [t("import.skipped"), skippedCount],
        ]}
      />
      {importAgainBefore && (
        <Alert color="yellow">
          {t("import.again", { time: formatTime(importAgainBefore, { timeStyle: "short" }) })}
        </Alert>
      )}
      <HoldList title={t("import.calledOff")} holds={released} />
      <HoldList title={t("import.leftOut")} hint={t("import.leftOutHint")} holds={leftOut} />
      <HoldList title={t("import.created")} holds={holds} />
      <Text c="dimmed" role="status">
        {holds.length + released.length === 0 ? t("import.nothing") : t("import.inZone", { zone: browserZone })}
      </Text>
    </>
  );
}

function HoldList({ title, hint, holds }: { title: string; hint?: string; holds: Hold[] }): ReactNode {
  return (
    holds.length > 0 && (
      <>
        <Title order={3}>{title}</Title>
        {hint && <Text c="dimmed">{hint}</Text>}
        <Stack component="ul" aria-label={title} gap={6} m={0} p={0} style={{ listStyle: "none" }}>
          {holds.map((hold, position) => (
            <li key={position}>
              <Text fw={600} style={{ overflowWrap: "anywhere" }}>
                {hold.reason}
              </Text>
              <Text c="dimmed">{describePeriod(hold)}</Text>
            </li>
          ))}
        </Stack>
      </>
    )
  );
}
