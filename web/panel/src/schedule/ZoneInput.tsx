import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import type { ReactNode } from "react";
import { fold } from "../shared/fold";

export const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

/** Its value is what is typed, for the server to judge. On leaving it, a city's name is completed to its zone's. */
export function ZoneInput({ value = "", onChange, onBlur, ...input }: AutocompleteProps): ReactNode {
  const typed = fold(value);
  const matching = zones.filter((zone) => fold(zone).includes(typed));

  function complete(): void {
    const [zone, another] = matching.filter((zone) => `/${fold(zone)}`.endsWith(`/${typed}`));

    if (zone && !another && zone !== value) {
      onChange?.(zone);
    }
  }

  return (
    <Autocomplete
      data={matching.slice(0, 50)}
      filter={({ options }) => options}
      autoCapitalize="none"
      spellCheck={false}
      value={value}
      onChange={onChange}
      onBlur={(event) => {
        complete();
        onBlur?.(event);
      }}
      {...input}
    />
  );
}
