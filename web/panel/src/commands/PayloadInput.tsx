import type { JsonValue } from "@bufbuild/protobuf";
import { PayloadFieldKind } from "@dakik/client/automation/v1/command_type";
import { Box, Button, CloseButton, Fieldset, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { isObject, newItem } from "./payload";
import { type PayloadInputProps, ScalarInput } from "./ScalarInput";

/** One field of a payload, of any kind and depth. */
export function PayloadInput(props: PayloadInputProps): ReactNode {
  const { field, label, path, errors } = props;

  const parts = { [PayloadFieldKind.OBJECT]: Members, [PayloadFieldKind.MAP]: Entries };
  const Parts = field.repeated ? Items : parts[field.kind as keyof typeof parts];

  if (!Parts) {
    return <ScalarInput {...props} />;
  }

  return (
    <Fieldset legend={field.required ? `${label} *` : label} p="sm" miw={0}>
      <Stack gap="xs">
        {field.description && <Input.Description>{field.description}</Input.Description>}
        <Parts {...props} />
        {errors[path] && <Input.Error role="alert">{errors[path]}</Input.Error>}
      </Stack>
    </Fieldset>
  );
}

function Members({ field, label, path, errors, value, onChange }: PayloadInputProps): ReactNode {
  const { t } = useTranslation("commands");

  if (!isObject(value)) {
    return <AddButton to={label} onClick={() => onChange(newItem(field))} />;
  }

  return (
    <>
      {field.fields.map((member) => (
        <PayloadInput
          key={member.name}
          field={member}
          label={member.name}
          path={`${path}.${member.name}`}
          errors={errors}
          value={value[member.name] ?? null}
          onChange={(changed) => onChange({ ...value, [member.name]: changed })}
        />
      ))}

      {!field.required && (
        <Button size="compact-sm" variant="subtle" color="gray" mr="auto" onClick={() => onChange(null)}>
          {t("removeNamed", { name: label })}
        </Button>
      )}
    </>
  );
}

function Items({ field, label, path, errors, value, onChange }: PayloadInputProps): ReactNode {
  const items = Array.isArray(value) ? value : [];

  return (
    <>
      {items.map((item, index) => (
        <Part
          key={index}
          field={field}
          label={`${label} ${index + 1}`}
          path={`${path}.${index}`}
          errors={errors}
          value={item}
          onChange={(changed) => onChange(items.with(index, changed))}
          onRemove={() => onChange(items.length > 1 ? items.toSpliced(index, 1) : null)}
        />
      ))}

      {items.length < (field.maxItems ?? Infinity) && (
        <AddButton to={label} onClick={() => onChange([...items, newItem(field)])} />
      )}
    </>
  );
}

// A key is given before its value, so that no two entries can share one.
function Entries({ field, label, path, errors, value, onChange }: PayloadInputProps): ReactNode {
  const { t } = useTranslation("commands");
  const [newKey, setNewKey] = useState("");
  const entries = isObject(value) ? value : {};
  const [entry = field] = field.fields;
  const usable = newKey !== "" && !Object.hasOwn(entries, newKey);

  function add(): void {
    if (usable) {
      onChange({ ...entries, [newKey]: newItem(entry) });
      setNewKey("");
    }
  }

  function without(key: string): JsonValue {
    const rest = Object.entries(entries).filter(([other]) => other !== key);

    return rest.length > 0 ? Object.fromEntries(rest) : null;
  }

  return (
    <>
      {Object.entries(entries).map(([key, item]) => (
        <Part
          key={key}
          field={entry}
          label={key}
          path={`${path}.${key}`}
          errors={errors}
          value={item}
          onChange={(changed) => onChange({ ...entries, [key]: changed })}
          onRemove={() => onChange(without(key))}
        />
      ))}

      {/* A key that is typed and then left is added too, or it would silently be missing from the payload. */}
      <Group
        gap="xs"
        wrap="nowrap"
        onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || add()}
      >
        <TextInput
          size="xs"
          aria-label={t("newKey")}
          placeholder={t("newKey")}
          value={newKey}
          onChange={({ target }) => setNewKey(target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter") {
              event.preventDefault();
              add();
            }
          }}
        />
        <AddButton to={label} disabled={!usable} onClick={add} />
      </Group>
    </>
  );
}

/** A list's item or a map's entry. */
function Part({ field, onChange, onRemove, ...input }: PayloadInputProps & { onRemove: () => void }): ReactNode {
  const { t } = useTranslation("commands");

  return (
    <Group gap={4} wrap="nowrap" align="flex-start">
      <Box flex={1} miw={0}>
        <PayloadInput
          {...input}
          field={{ ...field, repeated: false, required: true, description: "" }}
          onChange={(changed) => onChange(changed ?? "")}
        />
      </Box>
      <CloseButton aria-label={t("removeNamed", { name: input.label })} onClick={onRemove} />
    </Group>
  );
}

function AddButton({ to, ...button }: { to: string; disabled?: boolean; onClick: () => void }): ReactNode {
  const { t } = useTranslation("commands");

  return (
    <Button
      size="compact-sm"
      variant="light"
      mr="auto"
      flex="none"
      leftSection={<Plus size={14} />}
      aria-label={`${t("add")}: ${to}`}
      {...button}
    >
      {t("add")}
    </Button>
  );
}
