import { TagsInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Label, labelText, parseLabel, sortedLabels, useKnownLabels } from "../../shared/labels";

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
    onChange(sortedLabels(Object.fromEntries(texts.map((text) => parseLabel(text, [...value, ...known.labels])))));
  }

  return (
    <TagsInput
      label={t("labels")}
      description={t("labelsHint")}
      placeholder={t("labelForm")}
      data={known.texts}
      limit={20}
      splitChars={[]}
      value={value.map(labelText)}
      onChange={change}
      error={error}
      data-path="labels"
    />
  );
}
