import { Button, Group, type SelectProps, TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { clearable } from "./clearable";
import { SearchSelect } from "./SearchSelect";
import type { Filters } from "./search";

interface FilterProps<Name extends string> {
  filters: Filters<Name>;
  name: NoInfer<Name>;
  label: string;
}

const size = { flex: "1 1 9rem", maw: { sm: "15rem" } };

export function FilterBar<Name extends string>(props: { filters: Filters<Name>; children: ReactNode }): ReactNode {
  const { t } = useTranslation();

  return (
    <Group component="search" align="flex-end" gap="xs" mb="md">
      {props.children}

      {props.filters.active && (
        <Button variant="subtle" onClick={props.filters.clear}>
          {t("clearFilters")}
        </Button>
      )}
    </Group>
  );
}

/** Reaches the URL once typing pauses. */
export function TextFilter<Name extends string>({
  filters,
  name,
  ...input
}: FilterProps<Name> & TextInputProps): ReactNode {
  const inUrl = filters.values[name] ?? "";
  const [draft, setDraft] = useState<string>();
  const apply = useDebouncedCallback((text: string) => filters.set(name, text.trim()), { delay: 300 });

  // The draft wins while it is being typed. Otherwise the URL wins, since links and Back change it too.
  const [seen, setSeen] = useState(inUrl);

  if (seen !== inUrl) {
    setSeen(inUrl);

    if (!apply.isPending() && draft?.trim() !== inUrl) {
      setDraft(undefined);
    }
  }

  return (
    <TextInput
      type="search"
      autoCapitalize="none"
      value={draft ?? inUrl}
      onChange={({ target }) => {
        setDraft(target.value);
        apply(target.value);
      }}
      onBlur={() => apply.flush()}
      {...size}
      {...input}
    />
  );
}

export function SelectFilter<Name extends string>({
  filters,
  name,
  ...select
}: FilterProps<Name> & Omit<SelectProps, "onChange">): ReactNode {
  const { t } = useTranslation();

  return (
    <SearchSelect
      {...clearable()}
      placeholder={t("any")}
      value={filters.values[name] ?? null}
      onChange={(value) => filters.set(name, value)}
      {...size}
      {...select}
    />
  );
}
