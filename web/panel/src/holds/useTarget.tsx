import type { Hold } from "@dakik/client/automation/v1/hold";
import type { UseFormReturnType } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { payloadOf } from "../commands/payload";
import { useDeviceLabels } from "../shared/deviceLabels";
import { parseSelector, useKnownLabels } from "../shared/labels";
import { type HoldDraft, splitIds } from "./draft";
import { ScopeCount } from "./ScopeCount";
import { ScopeFields } from "./ScopeFields";

interface Target {
  /** What the hold covers and sends. */
  target: Pick<Hold, "all" | "deviceIds" | "labels" | "stop" | "commandType" | "commandPayload" | "allowEmpty">;
  /** Whether the form says what to cover. */
  scoped: boolean;
  /** The fields that say it, and the count of their devices. */
  fields: ReactNode;
  /** Where the errors of a request's `hold` belong in the form. */
  fieldPaths: Record<string, string>;
}

export function useTarget(form: UseFormReturnType<HoldDraft>): Target {
  const ofDevices = useDeviceLabels();
  const ofJobs = useKnownLabels();
  const { scope, label, deviceIds, stop, commandType, commandPayload } = form.values;

  const target = {
    all: scope === "all",
    deviceIds: scope === "devices" ? splitIds(deviceIds) : [],
    labels: scope === "label" ? parseSelector(label.trim(), [...ofDevices.labels, ...ofJobs.labels]) : {},
    stop,
    commandType,
    commandPayload: payloadOf(commandPayload),
  };

  const scoped = target.all || target.deviceIds.length + Object.keys(target.labels).length > 0;

  // Consent to an empty hold is for the scope that it was given for, and not for the next typo.
  const [allowedEmpty, setAllowedEmpty] = useState<string>();
  const allowEmpty = allowedEmpty === JSON.stringify(target);

  const fields = (
    <>
      <ScopeFields form={form} labels={[...new Set([...ofDevices.texts, ...ofJobs.texts])]} />
      <ScopeCount
        hold={scoped ? target : undefined}
        allowEmpty={allowEmpty}
        onAllowEmpty={(allow) => setAllowedEmpty(allow ? JSON.stringify(target) : undefined)}
      />
    </>
  );

  return { target: { ...target, allowEmpty }, scoped, fields, fieldPaths: fieldPathsFor(scope, scoped) };
}

// A hold without a scope is refused as a whole, so its error is shown on the scope's empty field.
function fieldPathsFor(scope: HoldDraft["scope"], scoped: boolean): Record<string, string> {
  const field = scope === "label" ? "label" : "deviceIds";

  return scoped ? { hold: "", "hold.labels": "label" } : { hold: field, "hold.reason": "reason" };
}
