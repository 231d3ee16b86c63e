import type { CreateApiKeyResponse } from "@dakik/client/admin/v1/admin_service";
import { Alert, Button, Group, Stack, Textarea } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { Dialog } from "../shared/Dialog";
import { LeaveGuard } from "../shared/LeaveGuard";
import { keyName } from "./keyName";

interface Props {
  created: CreateApiKeyResponse;
  onClose: () => void;
}

/** Shows a new key's secret, this once. A repeated request returns the key without it. */
export function SecretDialog({ created: { apiKey, secret }, onClose }: Props): ReactNode {
  const { t } = useTranslation("keys");
  const clipboard = useClipboard();

  return (
    <Dialog
      title={t("secret.title", { name: apiKey && keyName(apiKey) })}
      size="lg"
      onClose={secret ? undefined : onClose}
    >
      <Stack>
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {t(secret ? "secret.once" : "secret.lost")}
        </Alert>

        {secret && (
          <Textarea
            label={t("secret.label")}
            value={secret}
            error={clipboard.error && t("secret.copyFailed")}
            onFocus={({ target }) => target.select()}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            readOnly
            autosize
            data-autofocus
          />
        )}

        <Group justify="flex-end" gap="xs">
          {secret && (
            <Button
              variant="default"
              leftSection={clipboard.copied ? <Check size={16} /> : <Copy size={16} />}
              onClick={() => clipboard.copy(secret)}
            >
              {t(clipboard.copied ? "secret.copied" : "secret.copy")}
            </Button>
          )}
          <ActionButton onClick={onClose}>{t("secret.done")}</ActionButton>
        </Group>
      </Stack>

      {secret && <LeaveGuard warning={t("secret.once")} />}
    </Dialog>
  );
}
