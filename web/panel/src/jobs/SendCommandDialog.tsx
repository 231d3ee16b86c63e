import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandFields } from "../commands/CommandFields";
import { payloadOf } from "../commands/payload";
import { useCommandTypes, useIsSafe } from "../commands/types";
import { DeviceHolds } from "../holds/DeviceHolds";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { QueryState } from "../shared/QueryState";

export function SendCommandDialog({ device = "", onClose }: { device?: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation("jobs");
  const navigate = useNavigate();
  const types = useCommandTypes();
  const form = useForm({ initialValues: { deviceId: device, commandType: "", commandPayload: {} } });

  const deviceId = form.values.deviceId.trim();
  const { commandType, commandPayload } = form.values;
  const safe = useIsSafe(commandType);

  return (
    <ConfirmDialog
      method={AutomationService.method.sendCommand}
      request={{ deviceId, commandType, commandPayload: payloadOf(commandPayload) }}
      harmlessTwice={safe}
      form={form}
      title={t("send.open")}
      confirm={t("send.confirm")}
      onDone={({ run }) => navigate({ to: "/runs/$id", params: { id: String(run?.id) } })}
      onClose={onClose}
    >
      <TextInput
        label={t("device")}
        required
        autoCapitalize="none"
        data-autofocus
        {...form.getInputProps("deviceId")}
      />
      <QueryState query={types}>{(types) => <CommandFields form={form} types={types} />}</QueryState>
      <Text>{t("send.warning")}</Text>
      {safe === false && <DeviceHolds id={deviceId} />}
    </ConfirmDialog>
  );
}
