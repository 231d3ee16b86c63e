import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { useQuery } from "@connectrpc/connect-query";
import { violationsOf } from "@dakik/client";
import { Alert, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Caution } from "./Caution";
import { FieldError } from "./ErrorAlert";
import { explainError } from "./errors";
import { noLiveRefresh } from "./queries";

interface Props<Input extends DescMessage, Output extends DescMessage> {
  method: DescMethodUnary<Input, Output>;
  request: NoInfer<MessageInitShape<Input>> & { validateOnly: true };
  /** Whether the form says enough to ask. */
  ready: boolean;
  /** What it says until then. */
  incomplete: string;
  /** What the refusal of a field means, by its path, where the server says so only in English. */
  refusals?: Record<string, string>;
  children: (response: MessageShape<Output>) => ReactNode;
}

/** What a form would do, from the server's dry run. It asks once typing pauses, and never shows an earlier answer. */
export function DryRunNote<Input extends DescMessage, Output extends DescMessage>({
  method,
  request,
  ready,
  incomplete,
  refusals,
  children,
}: Props<Input, Output>): ReactNode {
  const { t } = useTranslation();
  const typed = JSON.stringify(request, (_, value) => (typeof value === "bigint" ? String(value) : value));
  const [settled] = useDebouncedValue(typed, 200);
  const { data, error } = useQuery(method, request, {
    ...noLiveRefresh,
    enabled: ready && typed === settled,
    gcTime: 0,
  });

  function content(): ReactNode {
    const [violation] = violationsOf(error);

    if (!ready) {
      return <Text>{incomplete}</Text>;
    }

    if (violation) {
      const meaning = !violation.rule && refusals?.[violation.field];

      return (
        <>
          <Caution>{meaning || <FieldError error={error} violations={[violation]} />}</Caution>
          {meaning && <Text lang="en">{violation.message}</Text>}
        </>
      );
    }

    return data ? children(data) : <Text>{error ? explainError(error) : `${t("loading")}…`}</Text>;
  }

  // Its least height keeps an answer from moving the dialog's buttons from under the pointer.
  return (
    <Alert role="status" color="gray" py="xs" mih="5.5rem" styles={{ root: { alignContent: "center" } }}>
      {content()}
    </Alert>
  );
}
