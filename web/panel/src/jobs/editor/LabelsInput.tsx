import { TagsInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Label, labelText, parseLabels, sortedLabels, useKnownLabels } from "../../shared/labels";

interface Props {
  value: Label[];
  error: ReactNode;
  onChange: (labels: Label[]) => void;
}

/** A key has one value, so a new label takes the place of one with its key. */
export function LabelsInput({ value, error, onChange }: Props): ReactNode {
  const { t } = useTranslation("jobs");
  const known = useKnownLabels();

  function change(texts: string[]): void {
    const labels = texts.flatMap((text) => parseLabels(text, [...value, ...known.labels]));

    onChange(sortedLabels(Object.fromEntries(labels)));
  }

  return (
    <TagsInput
      label={t("labels")}
      description={t("labelsHint")}
      placeholder={t("labelForm")}
      data={known.texts}
      limit={20}
      // A label that is already stored may contain a comma, which only `parseLabels` can tell.
      splitChars={[]}
      // Mantine ignores letter case, and would drop `farm=north` as a repeat of `farm=North`.
      isDuplicate={(text, texts) => texts.includes(text)}
      autoCapitalize="none"
      value={value.map(labelText)}
      onChange={change}
      error={error}
      data-path="labels"
    />
  );
}
