import type { AlertItem } from "@dakik/client/admin/v1/alert";
import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { TextLink } from "../shared/links";
import { useMayGoTo } from "./AlertLinks";

export function ItemLink({ item: { name, path } }: { item: AlertItem }): ReactNode {
  return useMayGoTo(path) ? (
    <TextLink to={path} underline="always">
      {name}
    </TextLink>
  ) : (
    name
  );
}

/** In the words of the device, the worker or the server. */
export function ItemError({ item: { errorCode, detail } }: { item: AlertItem }): ReactNode {
  return (
    <Text span inherit style={{ overflowWrap: "anywhere" }}>
      {errorCode && <Code>{errorCode}</Code>} {detail}
    </Text>
  );
}
