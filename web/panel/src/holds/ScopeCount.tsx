import { useQuery } from "@connectrpc/connect-query";
import { ErrorReason, reasonOf, violationsOf } from "@dakik/client";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import { Alert, Checkbox, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { explainError } from "../shared/errors";
import { noLiveRefresh } from "../shared/queries";

interface Props {
  /** Undefined until the form says what to cover. */
  hold: Pick<Hold, "all" | "deviceIds" | "labels" | "stop" | "commandType" | "commandPayload"> | undefined;
  allowEmpty: boolean;
  onAllowEmpty: (allow: boolean) => void;
}

/** How many devices a hold would cover, or why it would be refused, from the server's dry run. */
export function ScopeCount({ hold, allowEmpty, onAllowEmpty }: Props): ReactNode {
  const { t } = useTranslation("holds");

  // The query waits until typing pauses, and never shows the count for an earlier request.
  const typed = JSON.stringify(hold);
  const [debounced] = useDebouncedValue(typed, 200);

  const { data, error } = useQuery(
    AutomationService.method.createHold,
    { hold: { ...hold, reason: "-" }, validateOnly: true },
    { ...noLiveRefresh, enabled: hold !== undefined && typed === debounced, gcTime: 0 },
  );

  const coversNothing = reasonOf(error) === ErrorReason.HOLD_COVERS_NOTHING;

  function summary(): string {
    if (error) {
      return violationsOf(error).length > 0 && !coversNothing ? t("count.incomplete") : explainError(error);
    }

    if (!data) {
      return t(hold ? "count.counting" : "count.unscoped");
    }

    return hold?.stop
      ? t("count.commanded", { count: data.commandedDeviceCount })
      : t("count.covered", { count: data.coveredDeviceCount });
  }

  // It is always there, with room for two lines, so that no count moves the dialog's buttons from under the pointer.
  return (
    <Alert
      role="status"
      py="xs"
      color={error ? "yellow" : "gray"}
      mih="4rem"
      styles={{ root: { alignContent: "center" } }}
    >
      <Text fw={600}>{summary()}</Text>

      {coversNothing && (
        <>
          <Text lang="en" my={4} style={{ overflowWrap: "anywhere" }}>
            {violationsOf(error)[0]?.message}
          </Text>
          <Checkbox
            label={t("count.allowEmpty")}
            checked={allowEmpty}
            onChange={({ target }) => onAllowEmpty(target.checked)}
          />
        </>
      )}
    </Alert>
  );
}
