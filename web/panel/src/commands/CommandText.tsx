import type { JsonValue } from "@bufbuild/protobuf";
import type { Job } from "@dakik/client/automation/v1/job";
import { Text } from "@mantine/core";
import { t } from "i18next";
import type { ReactNode } from "react";
import { formatDuration } from "../shared/format";
import { commandName, isBuiltIn } from "./types";

interface Props {
  of: Pick<Job, "commandType" | "commandPayload">;
  /** Cuts a long payload short, as a list must. */
  brief?: boolean;
}

/** A command and its arguments, as in "Open a valve · valve 2 · 30 mins". */
export function CommandText({ of: { commandType, commandPayload = {} }, brief }: Props): ReactNode {
  const details = Object.entries(commandPayload)
    .sort(
      ([one], [other]) => Number(one === "duration_sec") - Number(other === "duration_sec") || (one < other ? -1 : 1),
    )
    .map(([name, value]) =>
      isBuiltIn(commandType) ? builtInArgument(name, value) : `${name}: ${JSON.stringify(value)}`,
    )
    .join(" · ");

  return (
    <>
      {commandName(commandType)}{" "}
      {details && (
        <Text span inherit c="dimmed" fw={400} display="inline-block" style={{ overflowWrap: "anywhere" }}>
          {"· "}
          {brief && details.length > 60 ? `${details.slice(0, 60)}…` : details}
        </Text>
      )}
    </>
  );
}

function builtInArgument(name: string, value: JsonValue): string {
  return name === "duration_sec"
    ? formatDuration(Number(value) * 1000)
    : `${t(`commands:argument.${name as "valve" | "register" | "value"}`)} ${value}`;
}
