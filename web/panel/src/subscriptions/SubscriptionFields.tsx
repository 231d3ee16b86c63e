import { Checkbox, Group, Radio, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { kindNames } from "../alerts/names";
import { Caution } from "../shared/Caution";
import { DeviceLabelsInput } from "../shared/DeviceLabelsInput";
import { channels, kindValue, type SubscriptionDraft } from "./draft";

interface Props {
  form: UseFormReturnType<SubscriptionDraft>;
  mailAvailable: boolean;
}

export function SubscriptionFields({ form, mailAvailable }: Props): ReactNode {
  const { t } = useTranslation(["subscriptions", "alerts"]);
  const { channel } = form.values;
  const verbatim = { required: true, autoCapitalize: "none", autoComplete: "off", spellCheck: false };

  return (
    <>
      <TextInput label={t("name")} required data-autofocus {...form.getInputProps("name")} />

      <Radio.Group label={t("form.channel")} {...form.getInputProps("channel")}>
        <Group mt={6}>
          {channels.map((name) => (
            <Radio key={name} value={name} label={t(`channel.${name}`)} />
          ))}
        </Group>
      </Radio.Group>

      {channel === "mail" && !mailAvailable && <Caution>{t("noMail")}</Caution>}
      {channel === "mail" ? (
        <Textarea
          label={t("form.addresses")}
          description={t("form.hint.mail")}
          autosize
          minRows={2}
          {...verbatim}
          {...form.getInputProps("addresses")}
        />
      ) : (
        <TextInput
          label={t("form.url")}
          description={t(`form.hint.${channel}`)}
          placeholder="https://"
          inputMode="url"
          {...verbatim}
          {...form.getInputProps("url")}
        />
      )}

      <Radio.Group label={t("form.language")} {...form.getInputProps("language")}>
        <Group mt={6}>
          <Radio value="ENGLISH" label={t("language.ENGLISH")} />
          <Radio value="TURKISH" label={t("language.TURKISH")} />
        </Group>
      </Radio.Group>

      <Checkbox.Group label={t("form.kinds")} description={t("form.kindsHint")} {...form.getInputProps("kinds")}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" mt="xs">
          {kindNames.map((name) => (
            <Checkbox key={name} value={kindValue(name)} label={t(`alerts:kind.${name}`)} radius="sm" />
          ))}
        </SimpleGrid>
      </Checkbox.Group>

      <DeviceLabelsInput
        label={t("form.labels")}
        description={t("form.labelsHint")}
        placeholder={t("form.allDevices")}
        {...form.getInputProps("deviceLabels")}
      />
    </>
  );
}
