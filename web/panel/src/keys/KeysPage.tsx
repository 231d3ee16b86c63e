import { AdminService, type CreateApiKeyResponse } from "@dakik/client/admin/v1/admin_service";
import type { ApiKey } from "@dakik/client/admin/v1/api_key";
import { Badge, Button, Group, Text } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { roleLabel } from "../shared/roles";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";
import { CreateKeyDialog } from "./CreateKeyDialog";
import { SecretDialog } from "./SecretDialog";

const { createApiKey, listApiKeys, revokeApiKey } = AdminService.method;

export function KeysPage(): ReactNode {
  const { t } = useTranslation(["keys", "shared"]);
  const can = useCan();
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreateApiKeyResponse>();
  const [revoking, setRevoking] = useState<ApiKey>();

  const columns: Column<ApiKey>[] = [
    { header: t("name"), cell: (key) => <Text fw={600}>{key.name}</Text> },
    { header: t("roles"), cell: (key) => <Roles apiKey={key} /> },
    { header: t("created"), cell: (key) => <Time value={key.createdAt} /> },
    { header: t("shared:status"), cell: (key) => <KeyStatus apiKey={key} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: (key) =>
        can(revokeApiKey) &&
        !key.revokedAt && (
          <Button size="xs" variant="default" onClick={() => setRevoking(key)}>
            {t("revoke.open")}
          </Button>
        ),
    },
  ];

  return (
    <>
      <PageHeader title={t("title")} description={t("description")}>
        {can(createApiKey) && (
          <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
            {t("create.open")}
          </Button>
        )}
      </PageHeader>

      <PagedTable
        label={t("title")}
        method={listApiKeys}
        request={{}}
        rows={(page) => page.apiKeys}
        rowKey={(key) => key.id}
        columns={columns}
        empty={<Empty icon={KeyRound} title={t("empty")} />}
      />

      {creating && <CreateKeyDialog onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && <SecretDialog created={created} onClose={() => setCreated(undefined)} />}

      {revoking && (
        <ConfirmDialog
          method={revokeApiKey}
          request={{ id: revoking.id }}
          title={t("revoke.title", { name: revoking.name })}
          confirm={t("revoke.confirm")}
          done={t("revoke.done", { name: revoking.name })}
          danger
          onClose={() => setRevoking(undefined)}
        >
          <Text>{t("revoke.warning")}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

function Roles({ apiKey }: { apiKey: ApiKey }): ReactNode {
  return (
    <Group gap={4}>
      {apiKey.roles.map((role) => (
        <Badge key={role} variant="default">
          {roleLabel(role)}
        </Badge>
      ))}
    </Group>
  );
}

function KeyStatus({ apiKey }: { apiKey: ApiKey }): ReactNode {
  const { t } = useTranslation("keys");

  if (!apiKey.revokedAt) {
    return <StatusBadge tone="good">{t("active")}</StatusBadge>;
  }

  return (
    <Group gap={6}>
      <StatusBadge tone="quiet">{t("revoked")}</StatusBadge>
      <Text size="xs" c="dimmed">
        <Time value={apiKey.revokedAt} relative />
      </Text>
    </Group>
  );
}
