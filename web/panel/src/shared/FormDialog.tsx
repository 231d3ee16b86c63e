import { Button, Group, type ModalProps, Stack, Text } from "@mantine/core";
import { type ReactNode, type SubmitEvent, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "./ActionButton";
import { Dialog } from "./Dialog";
import { focusRefusedField } from "./focus";

const lockedMs = 3000;

export interface FormDialogProps {
  title: string;
  /** The button's label, which names the action: "Revoke key", not "OK". */
  confirm: string;
  danger?: boolean;
  /** It cannot be confirmed, and its content must say why. */
  disabled?: boolean;
  size?: ModalProps["size"];
  onClose: () => void;
  /** What will happen, and any fields. */
  children: ReactNode;
}

interface Props extends FormDialogProps {
  /** The other button's label, where "Go back" would suggest that nothing was done. */
  dismiss?: string;
  pending: boolean;
  /** The action's progress, or why it failed. */
  feedback: ReactNode;
  onConfirm: () => void;
}

/** A dialog that asks before an action. For an action that is one unary call, use `ConfirmDialog`. */
export function FormDialog({
  title,
  confirm,
  danger,
  disabled,
  size,
  dismiss,
  pending,
  feedback,
  onConfirm,
  onClose,
  children,
}: Props): ReactNode {
  const { t } = useTranslation();
  const [slow, setSlow] = useState(false);

  useEffect(() => {
    const timer = pending ? setTimeout(() => setSlow(true), lockedMs) : undefined;

    return () => {
      clearTimeout(timer);
      setSlow(false);
    };
  }, [pending]);

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    // React would carry the event through the portal, to a form that this dialog was opened from.
    event.stopPropagation();

    if (!disabled && !focusRefusedField(event.currentTarget)) {
      onConfirm();
    }
  }

  // The outcome is best seen here, so the dialog waits a moment for it. After that, a toast tells it.
  const close = pending && !slow ? () => {} : onClose;

  return (
    <Dialog title={title} size={size} onClose={close}>
      <form onSubmit={submit} noValidate>
        <Stack>
          {children}

          {/* The feedback and the buttons stay in view, however long the form above them is. */}
          <Stack pos="sticky" bottom={0} py="sm" my="-sm" bg="var(--mantine-color-body)" style={{ zIndex: 2 }}>
            {feedback}
            {slow && <Text role="alert">{t("slow")}</Text>}

            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close}>
                {slow ? t("stopWaiting") : (dismiss ?? t("back"))}
              </Button>
              <ActionButton type="submit" color={danger ? "red" : undefined} loading={pending} disabled={disabled}>
                {confirm}
              </ActionButton>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Dialog>
  );
}
