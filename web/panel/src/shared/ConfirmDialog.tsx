import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { Button, Group, type ModalProps, Stack } from "@mantine/core";
import type { ReactNode, SubmitEvent } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "./ActionButton";
import { Dialog } from "./Dialog";
import { Refusal } from "./Refusal";
import { type ActionOptions, useAction } from "./useAction";

interface Props<Input extends DescMessage, Output extends DescMessage> extends ActionOptions<Output> {
  method: DescMethodUnary<Input, Output>;
  request: NoInfer<MessageInitShape<Input>>;
  title: string;
  /** The button's words, which name the act: "Revoke key", not "OK". */
  confirm: string;
  danger?: boolean;
  /** Nothing is sent unless this holds. It is for faults that the server cannot see, and must show them itself. */
  check?: () => boolean;
  size?: ModalProps["size"];
  onClose: () => void;
  /** What will happen, and any fields of `form`. */
  children: ReactNode;
}

/** Asks, then calls. Render it only while it is open: one opening is one `request_id`. It closes on success. */
export function ConfirmDialog<Input extends DescMessage, Output extends DescMessage>({
  method,
  request,
  title,
  confirm,
  danger,
  check = () => true,
  size,
  onClose,
  children,
  ...options
}: Props<Input, Output>): ReactNode {
  const { t } = useTranslation();

  const action = useAction(method, {
    ...options,
    onDone: (response) => {
      onClose();
      options.onDone?.(response);
    },
  });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    // React would carry the event through the portal, to a form that this dialog was opened from.
    event.stopPropagation();

    if (check()) {
      action.send(request);
    }
  }

  // Closing in mid-call would hide the outcome, and invite a second try under another request_id.
  const close = action.pending ? () => {} : onClose;

  return (
    <Dialog title={title} size={size} onClose={close}>
      <form onSubmit={submit} noValidate>
        <Stack>
          {children}

          {/* The answer and the buttons stay in view, however long the form above them is. */}
          <Stack pos="sticky" bottom={0} py="sm" my="-sm" bg="var(--mantine-color-body)" style={{ zIndex: 2 }}>
            <Refusal {...action.refusal} />

            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close}>
                {t("back")}
              </Button>
              <ActionButton type="submit" color={danger ? "red" : undefined} loading={action.pending}>
                {confirm}
              </ActionButton>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Dialog>
  );
}
