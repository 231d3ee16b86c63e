import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { CommandType } from "@dakik/client/automation/v1/command_type";
import type { UseQueryResult } from "@tanstack/react-query";
import { t } from "i18next";
import { noLiveRefresh } from "../shared/queries";
import { en } from "./en";

export function useCommandTypes(): UseQueryResult<CommandType[], Error> {
  return useQuery(
    AutomationService.method.listCommandTypes,
    { pageSize: 1000 },
    { ...noLiveRefresh, select: (page) => page.commandTypes },
  );
}

/** Whether a command can only stop something. It is undefined until the type is known. */
export function useIsSafe(type: string): boolean | undefined {
  return useCommandTypes().data?.find(({ name }) => name === type)?.safe;
}

export function isBuiltIn(type: string): type is keyof typeof en.builtIn {
  return Object.hasOwn(en.builtIn, type);
}

/** A built-in type in the user's language, and any other by its name. */
export function commandName(type: string): string {
  return isBuiltIn(type) ? t(`commands:builtIn.${type}`) : type;
}

export function commandChoices(types: CommandType[]): { value: string; label: string }[] {
  return types.map(({ name }) => ({ value: name, label: commandName(name) }));
}
