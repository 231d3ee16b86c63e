import { Alert, Button, Group, Stack, Textarea } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "./ActionButton";
import { Dialog } from "./Dialog";
import { LeaveGuard } from "./LeaveGuard";

interface Props {
  title: string;
  /** Empty if the answer that had it was lost, since a repeated request returns none. */
  secret: string;
  /** What to do with it, or without it. */
  warning: string;
  onClose: () => void;
}

/** Shows a secret that cannot be read again. */
export function SecretDialog({ title, secret, warning, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const clipboard = useClipboard();

  return (
    <Dialog title={title} size="lg" onClose={secret ? undefined : onClose}>
      <Stack>
        <Alert color="yellow" icon={<TriangleAlert size={18} />}>
          {warning}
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

      {secret && <LeaveGuard warning={warning} />}
    </Dialog>
  );
}
