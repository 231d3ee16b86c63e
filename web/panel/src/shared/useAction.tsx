import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { useMutation } from "@connectrpc/connect-query";
import { ErrorReason, type FieldViolation, reasonOf, violationsOf } from "@dakik/client";
import type { FormErrors } from "@mantine/form";
import { notifications } from "@mantine/notifications";
import { useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { FieldError } from "./ErrorAlert";
import { fieldOf } from "./errors";
import { showLateFailure, useStillShown } from "./lateOutcome";
import { forgetUnanswered, idOfUnanswered, newRequestId, rememberUnanswered } from "./requestId";

export interface ActionOptions<Output extends DescMessage> {
  /** The form from `useForm` whose fields show the server's errors. */
  form?: { getValues(): unknown; setErrors(errors: FormErrors): void; getInputNode(path: string): HTMLElement | null };
  /** Where the request's paths are in the form: `{ job: "", "job.command_payload": "payload" }`. */
  fieldPaths?: Record<string, string>;
  /** The `request_id`, for a form that outlives this action and must make at most one thing. */
  requestId?: string;
  /** Set it for a stop. Doing that twice is safe, but taking a new one for the repeat of an old one is not. */
  harmlessTwice?: boolean;
  /** What a toast says on success. */
  done?: string | ((response: MessageShape<Output>) => string);
  /** It is not called once the component is gone, or a late answer would close or leave whatever is open by then. */
  onDone?: (response: MessageShape<Output>) => void;
}

export interface Action<Input extends DescMessage, Output extends DescMessage> {
  send: (request: MessageInitShape<Input>) => void;
  /** Forgets the outcome, and makes the next `send` a new request rather than a repeat. */
  reset: () => void;
  pending: boolean;
  response: MessageShape<Output> | undefined;
  /** Spread this into `<Refusal>`. */
  errorProps: { error: unknown; shownInline: string[] };
}

/**
 * A call that changes something. Where the method takes a `request_id`, every `send` carries the same one for as long
 * as the component is mounted, so that neither a double click nor a retry after a lost answer does the thing twice.
 * A dialog that is closed after a lost answer, opened again and sent unchanged takes up the earlier id.
 */
export function useAction<Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  { form, fieldPaths, requestId, harmlessTwice, done, onDone }: ActionOptions<Output> = {},
): Action<Input, Output> {
  const queryClient = useQueryClient();
  const ownId = useRef(requestId);
  const [shownInline, setShownInline] = useState<string[]>([]);
  const sending = useRef(false);
  const shown = useStillShown();

  function showBesideFields(error: unknown): void {
    const byField = new Map<string, FieldViolation[]>();

    for (const violation of violationsOf(error)) {
      const field = form && fieldOf(violation.field, form.getValues(), fieldPaths);

      if (field) {
        byField.set(field, [...(byField.get(field) ?? []), violation]);
      }
    }

    const errors: FormErrors = {};

    for (const [field, violations] of byField) {
      errors[field] = <FieldError error={error} violations={violations} />;
    }

    setShownInline([...byField.values()].flat().map((violation) => violation.field));
    form?.setErrors(errors);
    focusFirstError(form, errors);
  }

  function withId(request: MessageInitShape<Input>): MessageInitShape<Input> {
    if (isDryRun(request) || !("requestId" in method.input.field)) {
      return request;
    }

    const message = create(method.input, request);

    ownId.current ??= (!harmlessTwice && idOfUnanswered(method.input, message)) || newRequestId();
    rememberUnanswered(message, ownId.current);

    return { ...request, requestId: ownId.current };
  }

  const mutation = useMutation(method, {
    // Requests and responses may hold secrets.
    gcTime: 0,
    onError: (error, request) => {
      if (shown.current) {
        showBesideFields(error);
      } else if (!isDryRun(request)) {
        showLateFailure(error);
      }
    },
    onSuccess: (response) => {
      if (done) {
        notifications.show({ message: typeof done === "string" ? done : done(response) });
      }

      if (shown.current) {
        onDone?.(response);
      }

      void queryClient.invalidateQueries();
    },
    onSettled: (_, error, request) => {
      sending.current = false;

      // Any other error leaves open whether this try, or an earlier one, took effect.
      if (!isDryRun(request) && (!error || reasonOf(error) === ErrorReason.REQUEST_ID_REUSED)) {
        forgetUnanswered(shown.current ? undefined : (ownId.current ?? ""));
      }
    },
  });

  return {
    send: (request) => {
      if (!sending.current) {
        sending.current = true;
        mutation.mutate(withId(request));
      }
    },
    reset: () => {
      mutation.reset();
      ownId.current = newRequestId();
    },
    pending: mutation.isPending,
    response: mutation.data,
    errorProps: { error: mutation.error, shownInline },
  };
}

/** Moves the focus to the first field with an error. It waits for the next render, since the field may be collapsed. */
export function focusFirstError(form: ActionOptions<DescMessage>["form"], errors: FormErrors): void {
  requestAnimationFrame(() => form?.getInputNode(Object.keys(errors)[0] ?? "")?.focus());
}

function isDryRun(request: object): boolean {
  return "validateOnly" in request && request.validateOnly === true;
}
