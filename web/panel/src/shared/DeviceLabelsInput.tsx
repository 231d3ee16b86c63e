import { TextInput, type TextInputProps } from "@mantine/core";
import { t } from "i18next";
import { type ReactNode, useId } from "react";
import { useDeviceLabels } from "./deviceLabels";
import { type Label, labelText, parseLabels } from "./labels";

/** The labels that limit a key or a subscription to some devices. It suggests those that devices have. */
export function DeviceLabelsInput(input: TextInputProps): ReactNode {
  const known = useDeviceLabels();
  const suggestions = useId();

  return (
    <>
      <TextInput autoCapitalize="none" list={suggestions} {...input} />
      <datalist id={suggestions}>
        {known.texts.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}

/** Refuses a slip that the server could not notice. */
export function checkLabels(text: string, known: Label[]): string | null {
  const labels = parseLabels(text, known);
  const repeated = labels.find(([key], index) => labels.findIndex(([other]) => other === key) < index);

  if (labels.some(([key, value]) => value === "" && !known.map(labelText).includes(key))) {
    return t("labels.form");
  }

  return repeated ? t("labels.twice", { key: repeated[0] }) : null;
}
