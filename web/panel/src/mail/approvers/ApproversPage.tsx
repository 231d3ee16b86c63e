import type { Approver } from "@dakik/client/notification/v1/approver";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Button, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Plus, UserCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import type { Column } from "../../shared/DataTable";
import { Empty } from "../../shared/Empty";
import { PagedTable } from "../../shared/PagedTable";
import { Time } from "../../shared/Time";
import { AddressInput } from "../AddressInput";
import { MailHeader } from "../MailHeader";

const { addApprover, listApprovers, removeApprover } = NotificationService.method;

export function ApproversPage(): ReactNode {
  const { t } = useTranslation(["mail", "shared"]);
  const can = useCan();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<string>();

  const columns: Column<Approver>[] = [
    { header: t("address"), cell: ({ email }) => <Text fw={600}>{email}</Text> },
    { header: t("added"), cell: ({ createdAt }) => <Time value={createdAt} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: ({ email }) =>
        can(removeApprover) && (
          <Button size="xs" variant="default" onClick={() => setRemoving(email)}>
            {t("approvers.remove")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <MailHeader section="approvers">
        {can(addApprover) && (
          <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
            {t("approvers.add")}
          </Button>
        )}
      </MailHeader>

      <PagedTable
        label={t("approvers.title")}
        method={listApprovers}
        request={{}}
        rows={(page) => page.approvers}
        rowKey={(approver) => approver.id}
        columns={columns}
        empty={<Empty icon={UserCheck} title={t("approvers.empty")} hint={t("approvers.emptyHint")} />}
      />

      {adding && <AddApproverDialog onClose={() => setAdding(false)} />}

      {removing && (
        <ConfirmDialog
          method={removeApprover}
          request={{ email: removing }}
          title={t("approvers.removeTitle", { email: removing })}
          confirm={t("approvers.remove")}
          done={t("approvers.removed")}
          danger
          onClose={() => setRemoving(undefined)}
        >
          <Text>{t("approvers.removeHint")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function AddApproverDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation("mail");
  const form = useForm({ initialValues: { email: "" } });

  return (
    <ConfirmDialog
      method={addApprover}
      request={form.values}
      form={form}
      title={t("approvers.add")}
      confirm={t("approvers.confirm")}
      done={t("approvers.done")}
      onClose={onClose}
    >
      <AddressInput description={t("approvers.addHint")} {...form.getInputProps("email")} />
    </ConfirmDialog>
  );
}
