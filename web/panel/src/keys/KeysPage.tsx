import { useQuery } from "@connectrpc/connect-query";
import { AdminService, type CreateApiKeyResponse } from "@dakik/client/admin/v1/admin_service";
import type { ApiKey } from "@dakik/client/admin/v1/api_key";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { Badge, Button, Group, Text } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import type { Column } from "../shared/DataTable";
import { Empty } from "../shared/Empty";
import { labelText, sortedLabels } from "../shared/labels";
import { PagedTable } from "../shared/PagedTable";
import { PageHeader } from "../shared/PageHeader";
import { noLiveRefresh } from "../shared/queries";
import { roleLabel } from "../shared/roles";
import { SecretDialog } from "../shared/SecretDialog";
import { StatusBadge } from "../shared/StatusBadge";
import { Time } from "../shared/Time";
import { CreateKeyDialog } from "./CreateKeyDialog";
import { keyName } from "./keyName";
import { RevokeDialog } from "./RevokeDialog";

const { createApiKey, listApiKeys, revokeApiKey } = AdminService.method;

export function KeysPage(): ReactNode {
  const { t } = useTranslation(["keys", "shared"]);
  const can = useCan();
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreateApiKeyResponse>();
  const [revoking, setRevoking] = useState<ApiKey>();

  const actorId = useQuery(SignInService.method.getSignIn, {}, noLiveRefresh).data?.actorId;
  const isOwn = (key: ApiKey): boolean => actorId === `keys/${key.id}`;

  const columns: Column<ApiKey>[] = [
    { header: t("name"), cell: (key) => <Name apiKey={key} own={isOwn(key)} /> },
    { header: t("roles"), cell: (key) => <Roles apiKey={key} /> },
    {
      header: t("labels.name"),
      cell: (key) =>
        sortedLabels(key.deviceLabels).map(labelText).join(", ") || <Text c="dimmed">{t("labels.none")}</Text>,
    },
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
      {created && (
        <SecretDialog
          title={t("secret.title", { name: created.apiKey && keyName(created.apiKey) })}
          secret={created.secret}
          warning={t(created.secret ? "secret.once" : "secret.lost")}
          onClose={() => setCreated(undefined)}
        />
      )}
      {revoking && <RevokeDialog apiKey={revoking} own={isOwn(revoking)} onClose={() => setRevoking(undefined)} />}
    </>
  );
}

function Name({ apiKey, own }: { apiKey: ApiKey; own: boolean }): ReactNode {
  const { t } = useTranslation("keys");

  return (
    <Group gap="0 0.375rem">
      <Text fw={600}>{apiKey.name}</Text>
      <Text c="dimmed">#{apiKey.id}</Text>
      {own && <Badge variant="light">{t("own")}</Badge>}
    </Group>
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
