import { TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

/** A dialog's first field. It is not `type="email"`, with which browsers rewrite a domain outside ASCII. */
export function AddressInput(props: TextInputProps): ReactNode {
  const { t } = useTranslation("mail");

  return <TextInput label={t("address")} inputMode="email" autoCapitalize="none" data-autofocus {...props} />;
}
