import type { MessageInitShape } from "@bufbuild/protobuf";
import type { DraftSchema } from "@dakik/client/notification/v1/mail";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { AddressInput } from "../AddressInput";

interface Props {
  draft: MessageInitShape<typeof DraftSchema>;
  onClose: () => void;
}

export function TestDialog({ draft, onClose }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const form = useForm({ initialValues: { email: "" } });

  return (
    <ConfirmDialog
      method={NotificationService.method.sendTestMail}
      request={{ email: form.values.email, draft }}
      form={form}
      title={t("test.open")}
      confirm={t("test.confirm")}
      done={({ dryRun }) => t(dryRun ? "test.dryRun" : "test.done")}
      onClose={onClose}
    >
      <Text>{t("test.hint")}</Text>
      <AddressInput description={t("test.addressHint")} {...form.getInputProps("email")} />
    </ConfirmDialog>
  );
}
