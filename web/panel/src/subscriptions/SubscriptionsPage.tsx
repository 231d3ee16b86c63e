import { useQuery } from "@connectrpc/connect-query";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import type { Subscription } from "@dakik/client/admin/v1/subscription";
import { Alert, Button, Text } from "@mantine/core";
import { MailX, Plus, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { Empty } from "../shared/Empty";
import { useApiLanguage } from "../shared/language";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { SecretDialog } from "../shared/SecretDialog";
import { blankSubscription } from "./draft";
import { SubscriptionDialog } from "./SubscriptionDialog";
import { type RowAction, SubscriptionTable } from "./SubscriptionTable";
import { TestDialog } from "./TestDialog";

const { deleteSubscription, listSubscriptions, updateSubscription } = AdminService.method;

interface DialogProps {
  subscription: Subscription;
  onClose: () => void;
}

export function SubscriptionsPage(): ReactNode {
  const { t } = useTranslation("subscriptions");
  const language = useApiLanguage();

  // The server allows fewer subscriptions than fit on this one page.
  const query = useQuery(listSubscriptions, { pageSize: 1000 });
  const mailAvailable = query.data?.mailAvailable ?? true;
  const [opened, setOpened] = useState<{ action: RowAction; subscription: Subscription }>();
  const [issued, setIssued] = useState<{ name: string; secret: string }>();

  const open = (action: RowAction, subscription: Subscription): void => setOpened({ action, subscription });
  const close = (): void => setOpened(undefined);
  const showSecret = ({ name }: Subscription, secret: string): void => setIssued({ name, secret });

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        <Button
          leftSection={<Plus size={16} />}
          disabled={!query.data}
          onClick={() => open("edit", blankSubscription(language, mailAvailable))}
        >
          {t("create.open")}
        </Button>
      </PageHeader>

      {!mailAvailable && (
        <Alert role="status" color="blue" icon={<MailX size={18} />} py="xs" mb="md">
          {t("noMail")}
        </Alert>
      )}

      <QueryState query={query}>
        {({ subscriptions }) =>
          subscriptions.length > 0 ? (
            <SubscriptionTable subscriptions={subscriptions} onAction={open} />
          ) : (
            <Empty icon={Send} title={t("empty")} hint={t("emptyHint")} />
          )
        }
      </QueryState>

      {opened?.action === "edit" && (
        <SubscriptionDialog
          original={opened.subscription}
          mailAvailable={mailAvailable}
          onSecret={showSecret}
          onClose={close}
        />
      )}
      {opened?.action === "test" && <TestDialog subscription={opened.subscription} onClose={close} />}
      {opened?.action === "rotate" && (
        <RotateDialog subscription={opened.subscription} onSecret={showSecret} onClose={close} />
      )}
      {opened?.action === "delete" && <DeleteDialog subscription={opened.subscription} onClose={close} />}

      {issued && (
        <SecretDialog
          title={t("secret.title", { name: issued.name })}
          secret={issued.secret}
          warning={t(issued.secret ? "secret.once" : "secret.lost")}
          onClose={() => setIssued(undefined)}
        />
      )}
    </>
  );
}

function RotateDialog({
  subscription,
  onSecret,
  onClose,
}: DialogProps & { onSecret: (subscription: Subscription, secret: string) => void }): ReactNode {
  const { t } = useTranslation("subscriptions");

  return (
    <ConfirmDialog
      method={updateSubscription}
      request={{ subscription: { id: subscription.id }, rotateSecret: true }}
      title={t("rotate.title", { name: subscription.name })}
      confirm={t("rotate.confirm")}
      danger
      onDone={({ secret }) => onSecret(subscription, secret)}
      onClose={onClose}
    >
      <Text>{t("rotate.warning")}</Text>
    </ConfirmDialog>
  );
}

function DeleteDialog({ subscription: { id, name }, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation("subscriptions");

  return (
    <ConfirmDialog
      method={deleteSubscription}
      request={{ id }}
      title={t("delete.title", { name })}
      confirm={t("delete.confirm")}
      done={t("delete.done")}
      danger
      onClose={onClose}
    >
      <Text>{t("delete.warning")}</Text>
    </ConfirmDialog>
  );
}
