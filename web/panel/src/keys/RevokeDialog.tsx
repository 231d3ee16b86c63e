import { AdminService } from "@dakik/client/admin/v1/admin_service";
import type { ApiKey } from "@dakik/client/admin/v1/api_key";
import { Alert, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { keyName } from "./keyName";

interface Props {
  apiKey: ApiKey;
  /** Whether the person is signed in with this key. */
  own: boolean;
  onClose: () => void;
}

export function RevokeDialog({ apiKey, own, onClose }: Props): ReactNode {
  const { t } = useTranslation("keys");
  const name = keyName(apiKey);

  return (
    <ConfirmDialog
      method={AdminService.method.revokeApiKey}
      request={{ id: apiKey.id }}
      title={t("revoke.title", { name })}
      confirm={t("revoke.confirm")}
      done={t("revoke.done", { name })}
      danger
      onClose={onClose}
    >
      {own && (
        <Alert color="red" icon={<TriangleAlert size={18} />}>
          {t("revoke.own")}
        </Alert>
      )}
      <Text>{t("revoke.warning")}</Text>
    </ConfirmDialog>
  );
}
