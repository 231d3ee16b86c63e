import type { ImportSummary } from "@dakik/client/automation/v1/job_import";
import { Button, Checkbox, Group } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ZoneInput, zones } from "../schedule/ZoneInput";
import { Card } from "../shared/Card";
import { browserZone } from "../shared/timeZone";
import type { ChoiceProps } from "../spreadsheet/importer";

/** What an import of jobs takes beside its file, as the request names it. */
export interface JobChoices {
  timezone: string;
  prune: boolean;
}

export function ImportChoices({ plan, choices, onChange }: ChoiceProps<ImportSummary, JobChoices>): ReactNode {
  const { t } = useTranslation("jobs");
  const [typed, setTyped] = useState(choices.timezone ?? "");
  const zoneless = plan?.zonelessCount ?? 0;

  // Each change sends the file again, so half a name is no change.
  function changeZone(text: string): void {
    const timezone = zones.includes(text) || text === browserZone ? text : "";

    setTyped(text);

    if (timezone !== (choices.timezone ?? "")) {
      onChange({ ...choices, timezone });
    }
  }

  return (
    <Card title={t("import.choices")}>
      {(zoneless > 0 || choices.timezone !== undefined) && (
        <Group align="flex-end" gap="xs">
          <ZoneInput
            label={t("timezone")}
            description={t("import.zoneHint")}
            required
            flex="0 1 26rem"
            inputWrapperOrder={["label", "description", "error", "input"]}
            error={zoneless > 0 && t("import.zoneless", { count: zoneless })}
            value={typed}
            onChange={changeZone}
          />
          <Button variant="default" disabled={typed === browserZone} onClick={() => changeZone(browserZone)}>
            {t("import.useZone", { zone: browserZone })}
          </Button>
        </Group>
      )}

      <Checkbox
        label={t("import.prune")}
        description={t("import.pruneHint")}
        checked={choices.prune ?? false}
        onChange={({ target }) => onChange({ ...choices, prune: target.checked })}
      />
    </Card>
  );
}
