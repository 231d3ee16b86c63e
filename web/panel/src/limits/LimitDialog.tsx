import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Limit } from "@dakik/client/automation/v1/limit";
import { Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { DryRunNote } from "../shared/DryRunNote";
import { useDeviceLabels } from "../shared/deviceLabels";
import { newRequestId } from "../shared/requestId";
import { focusFirstError } from "../shared/useAction";
import { Coverage } from "./Coverage";
import { describeLimit } from "./describe";
import { draftOf, editedPaths, emptyDraft, faultsOf, limitOf } from "./draft";
import { Examples, LimitFields } from "./LimitFields";

const { createLimit, updateLimit } = AutomationService.method;

/** Changes the `original`, or creates a limit if there is none. */
export function LimitDialog({ original, onClose }: { original?: Limit; onClose: () => void }): ReactNode {
  const { t } = useTranslation(["limits", "shared"]);
  const known = useDeviceLabels();
  const form = useForm({ initialValues: original ? draftOf(original) : emptyDraft });
  const limit = limitOf(form.values, known.labels, original);
  const faults = faultsOf(form.values);

  // The count must not wait for a name, nor fail because one is taken.
  const [unusedName] = useState(newRequestId);

  function validate(): boolean {
    const errors = Object.fromEntries(faults.map(([field, fault]) => [field, t(`form.${fault}`)]));

    form.setErrors(errors);
    focusFirstError(form, errors);

    return faults.length === 0;
  }

  const dialog = { form, validate, onClose, fieldPaths: { limit: "" }, size: "lg" };

  const content = (
    <>
      {!original && <Examples form={form} />}
      <LimitFields form={form} />
      <DryRunNote
        method={createLimit}
        request={{ limit: { ...limit, id: 0n, name: unusedName }, validateOnly: true }}
        ready={faults.length === 0}
        incomplete={t("coverage.incomplete")}
      >
        {({ status }) => (
          <>
            <Text fw={600}>{describeLimit(limit)}</Text>
            <Coverage limit={limit} status={status} />
          </>
        )}
      </DryRunNote>
      <Text c="dimmed">{t("form.effect")}</Text>
    </>
  );

  return original ? (
    <ConfirmDialog
      {...dialog}
      method={updateLimit}
      request={{ limit, updateMask: { paths: editedPaths }, etag: original.etag }}
      title={t("edit.title")}
      confirm={t("shared:save")}
      done={t("edit.done")}
    >
      {content}
    </ConfirmDialog>
  ) : (
    <ConfirmDialog
      {...dialog}
      method={createLimit}
      request={{ limit }}
      title={t("create.open")}
      confirm={t("create.confirm")}
      done={t("create.done")}
    >
      {content}
    </ConfirmDialog>
  );
}
