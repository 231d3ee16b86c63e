import { Autocomplete, Button, Group, Input, Radio, Select, SimpleGrid, Stack, TextInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commandChoices, useCommandTypes } from "../commands/types";
import { useDeviceLabelKeys } from "../shared/DeviceLabelFilters";
import { useDeviceLabels } from "../shared/deviceLabels";
import { examples, groupings, type LimitDraft } from "./draft";

interface Props {
  form: UseFormReturnType<LimitDraft>;
}

const exampleNames = Object.keys(examples) as (keyof typeof examples)[];
const suggesting = { limit: 20, openOnFocus: false, autoCapitalize: "none" };

/** Buttons that fill the form with a usual limit. A name or a label that was typed stays. */
export function Examples({ form }: Props): ReactNode {
  const { t } = useTranslation("limits");
  const keys = useDeviceLabelKeys();

  function fill(example: keyof typeof examples): void {
    const { name, groupBy } = form.values;
    const typed = name && !exampleNames.some((other) => t(`examples.${other}`) === name);

    form.setValues({
      ...examples[example],
      name: typed ? name : t(`examples.${example}`),
      groupBy: groupBy || (keys.find((key) => /^(well|kuyu)$/i.test(key)) ?? t("examples.wellKey")),
    });
    form.clearErrors();
  }

  return (
    <Group gap={6} role="group" aria-label={t("examples.title")}>
      <Input.Label labelElement="div" w="100%">
        {t("examples.title")}
      </Input.Label>
      {exampleNames.map((example) => (
        <Button key={example} size="xs" variant="light" onClick={() => fill(example)}>
          {t(`examples.${example}`)}
        </Button>
      ))}
    </Group>
  );
}

export function LimitFields({ form }: Props): ReactNode {
  const { t } = useTranslation("limits");
  const { data: types = [] } = useCommandTypes();
  const keys = useDeviceLabelKeys();
  const { texts } = useDeviceLabels();

  return (
    <>
      <TextInput label={t("name")} required {...form.getInputProps("name")} />

      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Radio.Group label={t("form.grouping")} {...form.getInputProps("grouping")}>
          <Stack gap={6} mt={4}>
            {groupings.map((value) => (
              <Radio key={value} value={value} label={t(`form.${value}`)} />
            ))}
          </Stack>
        </Radio.Group>

        {form.values.grouping === "label" && (
          <Autocomplete
            label={t("form.groupBy")}
            description={t("form.groupByHint")}
            data={keys}
            required
            {...suggesting}
            {...form.getInputProps("groupBy")}
          />
        )}
      </SimpleGrid>

      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput
          label={t("form.maxActive")}
          placeholder={t("form.anyNumber")}
          inputMode="numeric"
          {...form.getInputProps("maxActive")}
        />
        <TextInput
          label={t("form.gap")}
          placeholder={t("form.noGap")}
          inputMode="decimal"
          {...form.getInputProps("minStartGap")}
        />
        <Select
          label={t("form.commandType")}
          description={t("form.everythingHint")}
          data={[
            { value: "", label: t("form.everything") },
            ...commandChoices(types.filter(({ activity }) => activity)),
          ]}
          allowDeselect={false}
          {...form.getInputProps("commandType")}
        />
        <Autocomplete
          label={t("form.labels")}
          description={t("form.labelsHint")}
          data={texts}
          {...suggesting}
          {...form.getInputProps("labels")}
        />
      </SimpleGrid>
    </>
  );
}
