import { Textarea, type TextareaProps } from "@mantine/core";
import type { ReactElement, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Parsed, parseData } from "./data";

/** A field for a JSON object. Give its form `validateData`. */
export function DataInput(props: TextareaProps): ReactNode {
  return (
    <Textarea
      autosize
      minRows={3}
      maxRows={12}
      placeholder="{}"
      spellCheck={false}
      autoCapitalize="none"
      autoCorrect="off"
      styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
      data-autofocus
      {...props}
    />
  );
}

export function validateData(text: string): ReactElement | undefined {
  const { fault } = parseData(text);

  return fault && <Fault fault={fault} />;
}

function Fault({ fault }: { fault: NonNullable<Parsed["fault"]> }): ReactNode {
  const { t } = useTranslation("executions");

  return t(`data.${fault}`);
}
