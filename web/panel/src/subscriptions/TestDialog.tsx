import { AdminService } from "@dakik/client/admin/v1/admin_service";
import type { Subscription } from "@dakik/client/admin/v1/subscription";
import { Alert, Text } from "@mantine/core";
import { Check, CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ErrorAlert } from "../shared/ErrorAlert";
import { FormDialog } from "../shared/FormDialog";
import { useAction } from "../shared/useAction";
import { destinationsOf } from "./destinations";

/** Sends a test, and stays open to say what became of it at each receiver. */
export function TestDialog({ subscription, onClose }: { subscription: Subscription; onClose: () => void }): ReactNode {
  const { t } = useTranslation("subscriptions");
  const { send, pending, response, errorProps } = useAction(AdminService.method.testSubscription);
  const destinations = destinationsOf(subscription).join(", ");

  return (
    <FormDialog
      title={t("test.title", { name: subscription.name })}
      confirm={t(response ? "test.again" : "test.confirm")}
      dismiss={response && t("test.close")}
      pending={pending}
      feedback={<ErrorAlert {...errorProps} />}
      onConfirm={() => send({ id: subscription.id })}
      onClose={onClose}
    >
      <Text style={{ overflowWrap: "anywhere" }}>{t("test.effect", { destinations })}</Text>

      {response?.receivers.map(({ address, error }) => (
        <Alert
          key={address}
          color={error ? "red" : "green"}
          icon={error ? <CircleAlert size={18} /> : <Check size={18} />}
          title={t(error ? "test.failed" : "test.accepted", { receiver: address || destinations })}
          py="xs"
          style={{ overflowWrap: "anywhere" }}
        >
          {error && <span lang="en">{error}</span>}
        </Alert>
      ))}
    </FormDialog>
  );
}
