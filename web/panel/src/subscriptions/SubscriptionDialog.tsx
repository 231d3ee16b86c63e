import { AdminService } from "@dakik/client/admin/v1/admin_service";
import type { Subscription } from "@dakik/client/admin/v1/subscription";
import { useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { checkLabels } from "../shared/DeviceLabelsInput";
import { useDeviceLabels } from "../shared/deviceLabels";
import { focusFirstError } from "../shared/useAction";
import { draftOf, fieldPaths, subscriptionOf } from "./draft";
import { SubscriptionFields } from "./SubscriptionFields";

const { createSubscription, updateSubscription } = AdminService.method;

interface Props {
  /** The one to change, or a blank one to create. */
  original: Subscription;
  mailAvailable: boolean;
  /** It is called if the subscription has become a webhook. The secret is empty if the answer that had it was lost. */
  onSecret: (subscription: Subscription, secret: string) => void;
  onClose: () => void;
}

export function SubscriptionDialog({ original, mailAvailable, onSecret, onClose }: Props): ReactNode {
  const { t } = useTranslation(["subscriptions", "shared"]);
  const known = [...Object.entries(original.deviceLabels), ...useDeviceLabels().labels];
  const form = useForm({
    initialValues: draftOf(original),
    validate: { deviceLabels: (text) => checkLabels(text, known) },
  });

  const subscription = subscriptionOf(form.values, known, original.id);
  const channel = subscription.channel.case ?? "";
  const isNew = original.id === 0n;

  function validate(): boolean {
    const { hasErrors, errors } = form.validate();

    focusFirstError(form, errors);

    return !hasErrors;
  }

  function onDone({ secret }: { secret: string }): void {
    if (channel === "webhook" && (isNew || secret)) {
      onSecret(subscription, secret);
    }
  }

  const disabled = channel === "mail" && !mailAvailable;
  const dialog = { form, fieldPaths, validate, disabled, onDone, onClose, size: "lg" };
  const fields = <SubscriptionFields form={form} mailAvailable={mailAvailable} />;

  return isNew ? (
    <ConfirmDialog
      {...dialog}
      method={createSubscription}
      request={{ subscription }}
      title={t("create.open")}
      confirm={t("create.confirm")}
      done={t("create.done")}
    >
      {fields}
    </ConfirmDialog>
  ) : (
    <ConfirmDialog
      {...dialog}
      method={updateSubscription}
      request={{
        subscription,
        updateMask: { paths: ["name", channel, "language", "kinds", "device_labels"] },
        etag: original.etag,
      }}
      title={t("edit.title")}
      confirm={t("shared:save")}
      done={t("edit.done")}
    >
      {fields}
    </ConfirmDialog>
  );
}
