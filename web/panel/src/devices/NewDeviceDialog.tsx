import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { AddressField, DeviceFields, isValid, useDeviceForm } from "./DeviceFields";
import { deviceOf, draftOf, fieldPaths } from "./draft";

export function NewDeviceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation("devices");
  const navigate = useNavigate();
  const form = useDeviceForm(draftOf());
  const device = deviceOf(form.values);

  return (
    <ConfirmDialog
      method={DeviceService.method.createDevice}
      request={{ device }}
      form={form}
      fieldPaths={fieldPaths}
      validate={() => isValid(form)}
      title={t("new.open")}
      confirm={t("new.confirm")}
      done={t("new.done")}
      onDone={() => navigate({ to: "/devices/$id", params: { id: device.id } })}
      onClose={onClose}
    >
      <TextInput
        label={t("id")}
        description={t("idHint")}
        required
        autoCapitalize="none"
        spellCheck={false}
        data-autofocus
        {...form.getInputProps("id")}
      />
      <DeviceFields form={form} />
      <AddressField form={form} />
    </ConfirmDialog>
  );
}
