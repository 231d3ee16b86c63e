import { Button, Group, type ModalProps, Stack } from "@mantine/core";
import type { ReactNode, SubmitEvent } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "./ActionButton";
import { Dialog } from "./Dialog";

export interface FormDialogProps {
  title: string;
  /** The button's label, which names the action: "Revoke key", not "OK". */
  confirm: string;
  danger?: boolean;
  size?: ModalProps["size"];
  onClose: () => void;
  /** What will happen, and any fields. */
  children: ReactNode;
}

interface Props extends FormDialogProps {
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
  size,
  pending,
  feedback,
  onConfirm,
  onClose,
  children,
}: Props): ReactNode {
  const { t } = useTranslation();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    // React would carry the event through the portal, to a form that this dialog was opened from.
    event.stopPropagation();
    onConfirm();
  }

  // Closing in mid-call would hide the outcome, and invite a second try under another request_id.
  const close = pending ? () => {} : onClose;

  return (
    <Dialog title={title} size={size} onClose={close}>
      <form onSubmit={submit} noValidate>
        <Stack>
          {children}

          {/* The feedback and the buttons stay in view, however long the form above them is. */}
          <Stack pos="sticky" bottom={0} py="sm" my="-sm" bg="var(--mantine-color-body)" style={{ zIndex: 2 }}>
            {feedback}

            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close}>
                {t("back")}
              </Button>
              <ActionButton type="submit" color={danger ? "red" : undefined} loading={pending}>
                {confirm}
              </ActionButton>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Dialog>
  );
}
