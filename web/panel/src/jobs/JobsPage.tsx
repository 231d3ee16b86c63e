import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { JobState } from "@dakik/client/automation/v1/job";
import { Button } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { CalendarClock, CloudRain, Plus, SearchX, Send, Upload } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { commandChoices, useCommandTypes } from "../commands/types";
import { HoldBanner } from "../holds/HoldBanner";
import { HoldDialog } from "../holds/HoldDialog";
import { useHoldsInForce } from "../holds/useHolds";
import { useCan } from "../shared/access";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { parseSelector, useKnownLabels } from "../shared/labels";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { clientOf } from "../shared/queries";
import { useFilters } from "../shared/search";
import { ExportMenu } from "../spreadsheet/ExportMenu";
import { JobTable } from "./JobTable";
import { SendCommandDialog } from "./SendCommandDialog";

const { createHold, createJob, exportJobs, importJobs, sendCommand } = AutomationService.method;
const states = ["ACTIVE", "DISABLED", "FINISHED"] as const;

export function JobsPage(): ReactNode {
  const { t } = useTranslation(["jobs", "holds", "spreadsheet", "shared"]);
  const can = useCan();
  const holds = useHoldsInForce();
  const known = useKnownLabels();
  const suggestions = useId();
  const { data: types = [] } = useCommandTypes();
  const filters = useFilters(useSearch({ from: "/shell/jobs" }));
  const [dialog, setDialog] = useState<"send" | "hold">();

  const { name, device, label, command, state } = filters.values;

  const request = {
    name,
    deviceId: device,
    labels: parseSelector(label, known.labels),
    commandType: command,
    state: JobState[states.find((value) => value.toLowerCase() === state) ?? "UNSPECIFIED"],
  };

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(createHold) && (
          <Button variant="default" leftSection={<CloudRain size={16} />} onClick={() => setDialog("hold")}>
            {t("holds:rain.open")}
          </Button>
        )}
        {can(sendCommand) && (
          <Button variant="default" leftSection={<Send size={16} />} onClick={() => setDialog("send")}>
            {t("send.open")}
          </Button>
        )}
        {can(exportJobs) && (
          <ExportMenu
            name="jobs"
            filtered={filters.active}
            chunks={(separator) => clientOf(AutomationService).exportJobs({ ...request, separator })}
          />
        )}
        {can(importJobs) && (
          <ButtonLink to="/jobs/import" variant="default" leftSection={<Upload size={16} />}>
            {t("spreadsheet:import")}
          </ButtonLink>
        )}
        {can(createJob) && (
          <ButtonLink to="/jobs/new" leftSection={<Plus size={16} />}>
            {t("new")}
          </ButtonLink>
        )}
      </PageHeader>

      <HoldBanner holds={holds} mb="md" />

      <FilterBar filters={filters}>
        <TextFilter filters={filters} name="name" label={t("name")} placeholder={t("search")} maxLength={100} />
        <TextFilter filters={filters} name="device" label={t("device")} maxLength={21} />
        <TextFilter filters={filters} name="label" label={t("label")} placeholder={t("labelForm")} list={suggestions} />
        <SelectFilter filters={filters} name="command" label={t("command")} data={commandChoices(types)} />
        <SelectFilter
          filters={filters}
          name="state"
          label={t("shared:status")}
          data={states.map((value) => ({ value: value.toLowerCase(), label: t(`state.${value}`) }))}
        />
      </FilterBar>

      <datalist id={suggestions}>
        {known.texts.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>

      <JobTable
        request={request}
        empty={
          filters.active ? (
            <Empty icon={SearchX} title={t("shared:noMatches")} hint={t("exact")} />
          ) : (
            <Empty icon={CalendarClock} title={t("empty")} hint={t("emptyHint")} />
          )
        }
      />

      {dialog === "send" && <SendCommandDialog device={device} onClose={() => setDialog(undefined)} />}
      {dialog === "hold" && <HoldDialog kind="rain" label={label} onClose={() => setDialog(undefined)} />}
    </>
  );
}
