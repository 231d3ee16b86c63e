import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
  toJsonString,
} from "@bufbuild/protobuf";
import { useQuery } from "@connectrpc/connect-query";
import { Box, Button, Group, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { DataTable, type DataTableProps } from "./DataTable";
import { focusElement } from "./focus";
import { QueryState } from "./QueryState";

interface List<Input extends DescMessage, Output extends DescMessage> {
  /** A method that takes `page_token` and returns `next_page_token`. */
  method: DescMethodUnary<Input, Output>;
  /** The filters. Changing them goes back to the first page. */
  request: NoInfer<MessageInitShape<Input>>;
}

interface Props<Input extends DescMessage, Output extends DescMessage, Row>
  extends List<Input, Output>,
    DataTableProps<Row> {
  rows: (response: MessageShape<Output>) => Row[];
  empty: ReactNode;
}

/** A list, one page at a time, so that neither rendering nor refreshing it grows with its length. */
export function PagedTable<Input extends DescMessage, Output extends DescMessage, Row>({
  method,
  request,
  rows,
  empty,
  ...table
}: Props<Input, Output, Row>): ReactNode {
  return (
    <Paged method={method} request={request}>
      {(response) => (rows(response).length > 0 ? <DataTable rows={rows(response)} {...table} /> : empty)}
    </Paged>
  );
}

/** The same paging, for a list that is no table. */
export function Paged<Input extends DescMessage, Output extends DescMessage>({
  method,
  request,
  children,
}: List<Input, Output> & { children: (response: MessageShape<Output>, first: boolean) => ReactNode }): ReactNode {
  const { t } = useTranslation();
  const top = useRef<HTMLDivElement>(null);

  // A token works only with the filters that it came from.
  const filters = toJsonString(method.input, create(method.input, request));
  const [paging, setPaging] = useState({ filters, tokens: [] as string[] });
  const tokens = paging.filters === filters ? paging.tokens : [];

  if (paging.filters !== filters) {
    setPaging({ filters, tokens });
  }

  const query = useQuery(method, { ...request, pageToken: tokens.at(-1) }, { placeholderData: keepPreviousData });
  const next = query.isPlaceholderData ? "" : (query.data as { nextPageToken?: string } | undefined)?.nextPageToken;

  function goToPage(tokens: string[]): void {
    setPaging({ filters, tokens });
    top.current?.scrollIntoView();
    focusElement(top.current);
  }

  return (
    <Box ref={top} aria-busy={query.isPlaceholderData} opacity={query.isPlaceholderData ? 0.6 : undefined}>
      <QueryState query={query}>{(response) => children(response, tokens.length === 0)}</QueryState>

      {(tokens.length > 0 || next) && (
        <Group justify="flex-end" gap="xs" mt="sm">
          <Text c="dimmed" mr="xs" role="status">
            {t("page", { number: tokens.length + 1 })}
          </Text>
          <Button
            variant="default"
            leftSection={<ChevronLeft size={16} />}
            disabled={tokens.length === 0}
            onClick={() => goToPage(tokens.slice(0, -1))}
          >
            {t("previous")}
          </Button>
          <Button
            variant="default"
            rightSection={<ChevronRight size={16} />}
            disabled={!next}
            onClick={() => next && goToPage([...tokens, next])}
          >
            {t("next")}
          </Button>
        </Group>
      )}
    </Box>
  );
}
