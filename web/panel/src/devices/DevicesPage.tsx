import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { Button } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { Cpu, OctagonX, Plus, SearchX, Upload } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { HoldBanner } from "../holds/HoldBanner";
import { HoldDialog } from "../holds/HoldDialog";
import { useHoldsInForce } from "../holds/useHolds";
import { useCan, useIsScoped } from "../shared/access";
import { useDeviceLabels } from "../shared/deviceLabels";
import { Empty } from "../shared/Empty";
import { FilterBar, SelectFilter, TextFilter } from "../shared/FilterBar";
import { formatDuration } from "../shared/format";
import { parseSelector } from "../shared/labels";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { clientOf } from "../shared/queries";
import { useFilters } from "../shared/search";
import { ExportMenu } from "../spreadsheet/ExportMenu";
import { DeviceTable } from "./DeviceTable";
import { NewDeviceDialog } from "./NewDeviceDialog";

const { createDevice, exportDevices, importDevices } = DeviceService.method;

const states = {
  running: { running: true },
  idle: { running: false, retired: false },
  inService: { retired: false },
  retired: { retired: true },
};

const stateNames = Object.keys(states) as (keyof typeof states)[];

/** The choices of `silent_for`, in seconds. */
const silences = new Map([
  ["15m", 900],
  ["1h", 3600],
  ["6h", 21_600],
  ["1d", 86_400],
  ["7d", 604_800],
]);

export function DevicesPage(): ReactNode {
  const { t } = useTranslation(["devices", "holds", "spreadsheet", "shared"]);
  const can = useCan();
  const scoped = useIsScoped();
  const holds = useHoldsInForce();
  const known = useDeviceLabels();
  const suggestions = useId();
  const filters = useFilters(useSearch({ from: "/shell/devices" }));
  const [dialog, setDialog] = useState<"new" | "stop">();

  const { search, label } = filters.values;
  const state = stateNames.find((name) => name === filters.values.state);
  const silence = silences.get(filters.values.silent ?? "");

  const request = {
    search,
    labels: parseSelector(label, known.labels),
    silentFor: silence ? { seconds: BigInt(silence) } : undefined,
    ...(state && states[state]),
  };

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(exportDevices) && (
          <ExportMenu
            name="devices"
            filtered={filters.active}
            chunks={(separator) => clientOf(DeviceService).exportDevices({ ...request, separator })}
          />
        )}
        {can(importDevices) && (
          <ButtonLink to="/devices/import/file" variant="default" leftSection={<Upload size={16} />}>
            {t("spreadsheet:import")}
          </ButtonLink>
        )}
        {can(createDevice) && !scoped && (
          <Button leftSection={<Plus size={16} />} onClick={() => setDialog("new")}>
            {t("new.open")}
          </Button>
        )}
        {can(AutomationService.method.createHold) && (
          <Button color="red" leftSection={<OctagonX size={16} />} onClick={() => setDialog("stop")}>
            {t("holds:stop.open")}
          </Button>
        )}
      </PageHeader>

      <HoldBanner holds={holds} mb="md" />

      <FilterBar filters={filters}>
        <TextFilter filters={filters} name="search" label={t("search")} placeholder={t("searchHint")} maxLength={128} />
        <TextFilter
          filters={filters}
          name="label"
          label={t("holds:label")}
          placeholder={t("holds:labelForm")}
          list={suggestions}
        />
        <SelectFilter
          filters={filters}
          name="state"
          label={t("shared:status")}
          data={stateNames.map((value) => ({ value, label: t(`state.${value}`) }))}
        />
        <SelectFilter
          filters={filters}
          name="silent"
          label={t("silentFor")}
          data={[...silences].map(([value, seconds]) => ({ value, label: formatDuration(seconds * 1000) }))}
        />
      </FilterBar>

      <datalist id={suggestions}>
        {known.texts.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>

      <DeviceTable
        request={request}
        empty={
          filters.active ? (
            <Empty icon={SearchX} title={t("shared:noMatches")} />
          ) : (
            <Empty icon={Cpu} title={t("empty")} hint={!scoped && t("emptyHint")} />
          )
        }
      />

      {dialog === "new" && <NewDeviceDialog onClose={() => setDialog(undefined)} />}
      {dialog === "stop" && <HoldDialog kind="stop" label={label} onClose={() => setDialog(undefined)} />}
    </>
  );
}
