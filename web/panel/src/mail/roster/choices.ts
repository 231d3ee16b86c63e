import type { ImportRosterRequest } from "@dakik/client/notification/v1/notification_service";
import type { RosterFilter } from "@dakik/client/notification/v1/roster";
import { fold } from "../../shared/fold";

export type Filter = Pick<RosterFilter, "column" | "values" | "drop">;

/** Which of a file's rows the person wants on the roster. */
export interface RowChoices extends Partial<Pick<ImportRosterRequest, "activeStatuses" | "inactiveStatuses">> {
  filters?: Filter[];
}

/** Whether the person chose to keep a status; nothing if they have not said. */
export function answerFor({ activeStatuses, inactiveStatuses }: RowChoices, status: string): boolean | undefined {
  const same = (other: string): boolean => fold(other) === fold(status);

  return activeStatuses?.some(same) || (inactiveStatuses?.some(same) ? false : undefined);
}

export function withAnswer(choices: RowChoices, status: string, keep: boolean): RowChoices {
  const others = (statuses: string[] = []): string[] => statuses.filter((other) => fold(other) !== fold(status));

  return {
    ...choices,
    activeStatuses: others(choices.activeStatuses).concat(keep ? status : []),
    inactiveStatuses: others(choices.inactiveStatuses).concat(keep ? [] : status),
  };
}
