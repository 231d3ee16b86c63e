import { getOptionsLockup, getParsedComboboxData, Select, type SelectProps } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { fold } from "./fold";

interface Props extends Omit<SelectProps, "onChange"> {
  onChange: (value: string | null) => void;
}

/**
 * A `Select` that may be `searchable`. Mantine's drops a text that is typed but not picked, and silently keeps the
 * choice before it. This one takes the option that the text names, or else is left empty and says why.
 */
export function SearchSelect({ onChange, error, ...select }: Props): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState<string>();
  const [unknown, setUnknown] = useState("");

  const options = Object.values(getOptionsLockup(getParsedComboboxData(select.data)));
  const named = options.find(({ label, value }) => typed && [fold(label), fold(String(value))].includes(fold(typed)));

  function settle(): void {
    if (typed !== undefined) {
      onChange(named ? String(named.value) : null);
      setUnknown(named ? "" : typed.trim());
      setTyped(undefined);
    }
  }

  // Enter would submit the form with the choice before the text. If an option is highlighted, Mantine then picks it.
  function settleOnEnter(event: KeyboardEvent): void {
    if (event.key === "Enter" && typed !== undefined) {
      event.preventDefault();

      if (named) {
        settle();
      }
    }
  }

  return (
    <Select
      {...select}
      error={unknown && !select.value ? t("notListed", { text: unknown }) : error}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onKeyDown={settleOnEnter}
      onBlur={settle}
      onOptionSubmit={() => {
        setTyped(undefined);
        setUnknown("");
      }}
      onChange={(value) => onChange(value)}
    />
  );
}
