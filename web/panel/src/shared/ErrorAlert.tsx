import { type FieldViolation, reasonOf, violationsOf } from "@dakik/client";
import { Alert, Code, Stack, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { detailOf, explainCause, explainError, explainViolation, violationsToList } from "./errors";

interface Props {
  error: unknown;
  /** The paths of the violations that already show beside their fields. */
  shownInline?: string[];
}

/** Says why a call failed, unless its fields already say all of it. */
export function ErrorAlert({ error, shownInline = [] }: Props): ReactNode {
  const unshown = ({ field }: FieldViolation): boolean => !shownInline.includes(field) && field !== "Authorization";

  if (!error || (shownInline.length > 0 && !violationsOf(error).some(unshown))) {
    return null;
  }

  return (
    <Alert color="red" icon={<CircleAlert size={18} />}>
      <Stack gap={4}>
        <Text inherit>{explainError(error)}</Text>

        {detailOf(error) && (
          <Text inherit lang="en">
            {detailOf(error)}
          </Text>
        )}

        {violationsToList(error)
          .filter(unshown)
          .map((violation) => (
            <Text inherit key={violation.field + violation.message}>
              {violation.field && <Code>{violation.field}</Code>}{" "}
              {violation.rule ? explainViolation(reasonOf(error), violation) : violation.message}
            </Text>
          ))}
      </Stack>
    </Alert>
  );
}

/** What is wrong with one field. A form keeps this rather than text, so that it follows a change of language. */
export function FieldError({ error, violations }: { error: unknown; violations: FieldViolation[] }): ReactNode {
  useTranslation();

  return explainCause(error) ?? violations.map((violation) => explainViolation(reasonOf(error), violation)).join(" ");
}
