import { type ComboboxItem, type ComboboxParsedItem, isOptionsGroup, type OptionsFilter } from "@mantine/core";
import { fold } from "./fold";

/** Every list that filters as one types does so with this, by the theme. Mantine's own would not find "Işık" by "isik". */
export const filterOptions: OptionsFilter = ({ options, search, limit }) => {
  const wanted = fold(search);
  const matches = ({ label }: ComboboxItem): boolean => fold(label).includes(wanted);

  return options
    .map(
      (option): ComboboxParsedItem =>
        isOptionsGroup(option) ? { ...option, items: option.items.filter(matches) } : option,
    )
    .filter((option) => (isOptionsGroup(option) ? option.items.length > 0 : matches(option)))
    .slice(0, limit);
};
