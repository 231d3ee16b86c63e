import type { Hold } from "@dakik/client/automation/v1/hold";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CommandText } from "../commands/CommandText";
import { sendsCommands } from "./progress";

/** What a hold sends to its devices. */
export function HoldCommands({ hold }: { hold: Hold }): ReactNode {
  const { t } = useTranslation("holds");

  if (!sendsCommands(hold)) {
    return "–";
  }

  return (
    <>
      {hold.stop && <div>{t("endsActivities")}</div>}
      {hold.commandType && <CommandText of={hold} brief />}
    </>
  );
}
