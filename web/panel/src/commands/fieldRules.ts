import type { PayloadField } from "@dakik/client/automation/v1/command_type";
import { t } from "i18next";
import { formatNumber } from "../shared/format";

/** A payload field's limits, in one line. */
export function rulesOf(field: PayloadField): string {
  const length = range(field.minLength, field.maxLength);
  const items = range(field.minItems, field.maxItems);

  return [
    field.required && t("commands:required"),
    range(field.minimum, field.maximum, field.exclusiveMinimum, field.exclusiveMaximum),
    length && t("commands:length", { range: length }),
    items && t("commands:items", { range: items }),
    field.choices.join(" | "),
    field.pattern,
  ]
    .filter(Boolean)
    .join(" · ");
}

function range(least?: number, most?: number, aboveLeast = false, belowMost = false): string {
  const bound = (sign: string, limit?: number): string[] =>
    limit === undefined ? [] : [`${sign} ${formatNumber(limit, { maximumFractionDigits: 20 })}`];

  return [...bound(aboveLeast ? ">" : "≥", least), ...bound(belowMost ? "<" : "≤", most)].join(", ");
}
