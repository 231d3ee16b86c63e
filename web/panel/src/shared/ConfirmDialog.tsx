import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import type { ReactNode } from "react";
import { ErrorAlert } from "./ErrorAlert";
import { FormDialog, type FormDialogProps } from "./FormDialog";
import { type ActionOptions, useAction } from "./useAction";

interface Props<Input extends DescMessage, Output extends DescMessage> extends FormDialogProps, ActionOptions<Output> {
  method: DescMethodUnary<Input, Output>;
  request: NoInfer<MessageInitShape<Input>>;
  /** Nothing is sent unless this returns true. It is for errors that the server cannot see, and must show them itself. */
  validate?: () => boolean;
}

/** Asks, then calls. Render it only while it is open, so that each opening is a new action. It closes on success. */
export function ConfirmDialog<Input extends DescMessage, Output extends DescMessage>({
  method,
  request,
  validate = () => true,
  form,
  fieldPaths,
  requestId,
  harmlessTwice,
  done,
  onDone,
  ...dialog
}: Props<Input, Output>): ReactNode {
  const action = useAction(method, {
    form,
    fieldPaths,
    requestId,
    harmlessTwice,
    done,
    onDone: (response) => {
      dialog.onClose();
      onDone?.(response);
    },
  });

  return (
    <FormDialog
      {...dialog}
      pending={action.pending}
      feedback={<ErrorAlert {...action.errorProps} />}
      onConfirm={() => validate() && action.send(request)}
    />
  );
}
