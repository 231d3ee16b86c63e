import type { MessageInitShape } from "@bufbuild/protobuf";
import type { UpdateSettingsRequestSchema } from "@dakik/client/notification/v1/notification_service";
import { type Settings, SettingsSchema } from "@dakik/client/notification/v1/settings";
import { type UseFormReturnType, useForm } from "@mantine/form";
import { useDidUpdate } from "@mantine/hooks";
import { useState } from "react";
import type { en } from "../en";

export type FieldName = keyof typeof en.field;

/** Some of the settings, as their inputs hold them. */
export type Values = Partial<Record<FieldName, string | number | string[]>>;

export interface SettingsFormState<Form extends Values> {
  form: UseFormReturnType<Form>;
  /** The fields that the person has changed. */
  changed: FieldName[];
  /** Those of them that somebody else has meanwhile given another value. */
  conflicts: FieldName[];
  /** What the server has now. */
  stored: Form;
  /** Names only the changed fields. While there is a clash its etag is the old one, so the server refuses it. */
  request: (settings: MessageInitShape<typeof SettingsSchema>) => MessageInitShape<typeof UpdateSettingsRequestSchema>;
  /** Takes in what the server has now, except where the person has typed. */
  keepMine: () => void;
  startFrom: (settings?: Settings) => void;
}

/** A form of some settings. It follows the server in every field that the person has left alone. */
export function useSettingsForm<Form extends Values>(
  settings: Settings,
  valuesOf: (settings: Settings) => Form,
): SettingsFormState<Form> {
  const stored = valuesOf(settings);
  const [base, setBase] = useState({ values: stored, etag: settings.etag });
  const form = useForm<Form>({ initialValues: stored });

  const changed = differences(form.values, base.values);
  const theirs = differences(stored, base.values);
  const conflicts = differences(form.values, stored).filter((name) => changed.includes(name) && theirs.includes(name));

  function keepMine(): void {
    form.setValues({ ...stored, ...Object.fromEntries(changed.map((name) => [name, form.values[name]])) });
    setBase({ values: stored, etag: settings.etag });
  }

  useDidUpdate(() => {
    if (conflicts.length === 0) {
      keepMine();
    }
  }, [settings.etag, conflicts.length]);

  return {
    form,
    changed,
    conflicts,
    stored,
    keepMine,
    request: (wanted) => ({
      settings: wanted,
      updateMask: { paths: changed.map((name) => SettingsSchema.field[name].name) },
      etag: conflicts.length > 0 ? base.etag : settings.etag,
    }),
    startFrom: (fresh = settings) => {
      form.setValues(valuesOf(fresh));
      setBase({ values: valuesOf(fresh), etag: fresh.etag });
    },
  };
}

function differences(one: Values, other: Values): FieldName[] {
  return (Object.keys(one) as FieldName[]).filter((name) => String(one[name]) !== String(other[name]));
}
