import type { TableHeader } from "@dakik/client/api/v1/table";
import { Button, Group, Paper, Select, TagsInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { headerLabel, headerName } from "../../spreadsheet/columns";
import type { Filter } from "./choices";

const maxFilters = 10;

interface Props {
  headers: TableHeader[];
  filters: Filter[];
  /** Gets only the filters that have a column and a value. */
  onChange: (filters: Filter[]) => void;
}

/** Keeps or leaves out rows by any of the file's columns. */
export function Filters({ headers, filters, onChange }: Props): ReactNode {
  const { t } = useTranslation("mail");
  const [drafts, setDrafts] = useState(() => filters.map((filter, key) => ({ key, filter })));

  function change(next: typeof drafts): void {
    const whole = next.map(({ filter }) => filter).filter(({ column, values }) => column && values.length > 0);

    setDrafts(next);

    if (JSON.stringify(whole) !== JSON.stringify(filters)) {
      onChange(whole);
    }
  }

  function add(): void {
    change([...drafts, { key: (drafts.at(-1)?.key ?? 0) + 1, filter: { column: "", values: [], drop: false } }]);
  }

  return (
    <>
      {drafts.map(({ key, filter }, index) => {
        const set = (part: Partial<Filter>): void =>
          change(drafts.with(index, { key, filter: { ...filter, ...part } }));

        return (
          <Paper key={key} role="group" aria-label={t("rows.filter", { number: index + 1 })} withBorder p="sm">
            <Group gap="xs" align="flex-end">
              <Select
                label={t("rows.column")}
                flex="1 1 10rem"
                data={headers.map((header) => ({ value: headerName(header, headers), label: headerLabel(header) }))}
                allowDeselect={false}
                value={filter.column || null}
                onChange={(column) => set({ column: column ?? "" })}
              />
              <Select
                label={t("rows.rule")}
                flex="1 1 12rem"
                data={(["only", "without"] as const).map((value) => ({ value, label: t(`rows.${value}`) }))}
                allowDeselect={false}
                value={filter.drop ? "without" : "only"}
                onChange={(rule) => set({ drop: rule === "without" })}
              />
              <TagsInput
                label={t("rows.values")}
                placeholder={t("rows.valuesHint")}
                flex="2 1 14rem"
                miw={0}
                splitChars={[]}
                maxTags={200}
                maxLength={200}
                value={filter.values}
                onChange={(values) => set({ values })}
              />
              <Button variant="default" onClick={() => change(drafts.toSpliced(index, 1))}>
                {t("rows.removeFilter")}
              </Button>
            </Group>
          </Paper>
        );
      })}

      {drafts.length < maxFilters && (
        <Button variant="default" size="xs" mr="auto" leftSection={<Plus size={14} />} onClick={add}>
          {t("rows.addFilter")}
        </Button>
      )}
    </>
  );
}
