import type { JsonObject } from "@bufbuild/protobuf";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import type { FormErrors } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatDuration } from "../shared/format";
import { SearchSelect } from "../shared/SearchSelect";
import { PayloadInput } from "./PayloadInput";
import { draftOf } from "./payload";
import { commandChoices } from "./types";

export interface CommandDraft {
  commandType: string;
  commandPayload: JsonObject;
}

interface Props {
  form: { values: CommandDraft; errors: FormErrors; setValues(values: Partial<CommandDraft>): void };
  types: CommandType[];
}

/** Chooses a command type, and renders its payload's fields from its schema. */
export function CommandFields({ form, types }: Props): ReactNode {
  const { t } = useTranslation("commands");
  const { commandType, commandPayload } = form.values;
  const type = types.find(({ name }) => name === commandType);

  function choose(name: string | null): void {
    const chosen = types.find((type) => type.name === name);

    if (chosen !== type) {
      form.setValues({ commandType: chosen?.name ?? "", commandPayload: draftOf(chosen?.fields ?? []) });
    }
  }

  return (
    <>
      <SearchSelect
        label={t("command")}
        description={type?.builtIn ? undefined : type?.description}
        data={commandChoices(types)}
        value={commandType || null}
        onChange={choose}
        error={form.errors.commandType}
        data-path="commandType"
        allowDeselect={false}
        searchable={types.length > 10}
        required
      />

      {type?.fields.map((field) => {
        const value = commandPayload[field.name] ?? null;
        const builtIn = type.builtIn && (field.name as "duration_sec" | "valve" | "register" | "value");

        return (
          <PayloadInput
            key={`${type.name}.${field.name}`}
            field={field}
            label={builtIn ? t(`field.${builtIn}`) : field.name}
            hint={
              builtIn
                ? builtIn === "duration_sec" && typeof value === "number"
                  ? `(${formatDuration(value * 1000)})`
                  : ""
                : undefined
            }
            path={`commandPayload.${field.name}`}
            errors={form.errors}
            value={value}
            onChange={(value) => form.setValues({ commandPayload: { ...commandPayload, [field.name]: value } })}
          />
        );
      })}
    </>
  );
}
