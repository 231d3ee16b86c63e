import type { SelectProps } from "@mantine/core";
import { t } from "i18next";

/** Gives a `Select` a button that clears it. Mantine's own is for the mouse only. */
export function clearable(): Pick<SelectProps, "clearable" | "clearButtonProps"> {
  return { clearable: true, clearButtonProps: { tabIndex: 0, "aria-hidden": false, "aria-label": t("clear") } };
}
