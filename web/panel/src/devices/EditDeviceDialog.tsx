import { useQuery } from "@connectrpc/connect-query";
import { ErrorReason, reasonOf } from "@dakik/client";
import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { Alert, Button, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ErrorAlert } from "../shared/ErrorAlert";
import { FormDialog } from "../shared/FormDialog";
import { useAction } from "../shared/useAction";
import { AddressField, DeviceFields, isValid, useDeviceForm } from "./DeviceFields";
import { changedFields, deviceOf, draftOf, fieldPaths } from "./draft";
import { OldControllerWarning } from "./OldControllerWarning";

const { getDevice, updateDevice } = DeviceService.method;

interface Props {
  /** Replacing the controller changes only the address; editing changes the rest. */
  kind: "edit" | "replace";
  device: Device;
  onClose: () => void;
}

/** Saves only the fields that were changed, and only over the version of the device that the form shows. */
export function EditDeviceDialog({ kind, device, onClose }: Props): ReactNode {
  const { t } = useTranslation(["devices", "jobs"]);
  const [base, setBase] = useState(device);
  const form = useDeviceForm(draftOf(base));
  const action = useAction(updateDevice, { form, fieldPaths, done: t(`${kind}.done`), onDone: onClose });
  const { refetch } = useQuery(getDevice, { id: device.id }, { enabled: false });
  const paths = changedFields(draftOf(base), form.values);

  function save(): void {
    if (paths.length === 0) {
      onClose();
    } else if (isValid(form)) {
      action.send({
        device: deviceOf(form.values, Object.entries(base.labels)),
        updateMask: { paths },
        etag: base.etag,
      });
    }
  }

  async function merge(): Promise<void> {
    const latest = (await refetch()).data?.device ?? base;

    form.setValues({ ...draftOf(latest), ...Object.fromEntries(paths.map((field) => [field, form.values[field]])) });
    setBase(latest);
    action.reset();
  }

  const feedback =
    reasonOf(action.errorProps.error) === ErrorReason.STALE_ETAG ? (
      <Alert color="yellow" title={t("stale.title")}>
        <Text mb="xs">{t("jobs:stale.hint")}</Text>
        <Button variant="default" onClick={merge}>
          {t("jobs:stale.merge")}
        </Button>
      </Alert>
    ) : (
      <ErrorAlert {...action.errorProps} />
    );

  return (
    <FormDialog
      title={t(`${kind}.title`, { id: device.id })}
      confirm={t(`${kind}.confirm`)}
      pending={action.pending}
      feedback={feedback}
      onConfirm={save}
      onClose={onClose}
    >
      {kind === "edit" ? (
        <DeviceFields form={form} />
      ) : (
        <>
          <Text>{t("replace.warning", { address: base.address })}</Text>
          <OldControllerWarning device={device} />
          <AddressField form={form} autoFocus />
        </>
      )}
    </FormDialog>
  );
}
