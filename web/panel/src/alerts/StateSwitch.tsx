import { SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type StateName, stateNames } from "./names";

/** Chooses between what is open, what has resolved, and both. */
export function StateSwitch({ value, onChange }: { value: StateName; onChange: (state: string) => void }): ReactNode {
  const { t } = useTranslation(["alerts", "shared"]);

  return (
    <SegmentedControl
      aria-label={t("shared:status")}
      value={value}
      data={stateNames.map((name) => ({ value: name, label: t(`state.${name}`) }))}
      onChange={onChange}
    />
  );
}
