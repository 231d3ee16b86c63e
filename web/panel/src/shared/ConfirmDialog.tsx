import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import type { ReactNode } from "react";
import { Question, type QuestionProps } from "./Question";
import { Refusal } from "./Refusal";
import { type ActionOptions, useAction } from "./useAction";

interface Props<Input extends DescMessage, Output extends DescMessage> extends QuestionProps, ActionOptions<Output> {
  method: DescMethodUnary<Input, Output>;
  request: NoInfer<MessageInitShape<Input>>;
  /** Nothing is sent unless this holds. It is for faults that the server cannot see, and must show them itself. */
  check?: () => boolean;
}

/** Asks, then calls. Render it only while it is open: one opening is one `request_id`. It closes on success. */
export function ConfirmDialog<Input extends DescMessage, Output extends DescMessage>({
  method,
  request,
  check = () => true,
  form,
  places,
  done,
  onDone,
  ...question
}: Props<Input, Output>): ReactNode {
  const action = useAction(method, {
    form,
    places,
    done,
    onDone: (response) => {
      question.onClose();
      onDone?.(response);
    },
  });

  return (
    <Question
      {...question}
      pending={action.pending}
      answer={<Refusal {...action.refusal} />}
      onConfirm={() => check() && action.send(request)}
    />
  );
}
