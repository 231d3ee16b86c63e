import { en as commandsEn } from "../commands/en";
import { tr as commandsTr } from "../commands/tr";
import { en as scheduleEn } from "../schedule/en";
import { tr as scheduleTr } from "../schedule/tr";
import { en as sharedEn } from "../shared/locales/en";
import { en as refusalsEn } from "../shared/locales/refusals.en";
import { tr as refusalsTr } from "../shared/locales/refusals.tr";
import { tr as sharedTr } from "../shared/locales/tr";
import { en as sheetsEn } from "../sheets/en";
import { en as faultsEn } from "../sheets/faults.en";
import { tr as faultsTr } from "../sheets/faults.tr";
import { tr as sheetsTr } from "../sheets/tr";
import * as signIn from "../sign-in/area";
import { en as workflowDefinitionEn } from "../workflow-definition/en";
import { tr as workflowDefinitionTr } from "../workflow-definition/tr";
import { areas } from "./areas";
import { en } from "./en";
import { tr } from "./tr";

export const namespaces = {
  ...areas,
  signIn,
  shell: { en, tr },
  shared: { en: sharedEn, tr: sharedTr },
  refusals: { en: refusalsEn, tr: refusalsTr },
  sheets: { en: sheetsEn, tr: sheetsTr },
  faults: { en: faultsEn, tr: faultsTr },
  workflowDefinition: { en: workflowDefinitionEn, tr: workflowDefinitionTr },
  schedule: { en: scheduleEn, tr: scheduleTr },
  commands: { en: commandsEn, tr: commandsTr },
};

declare module "i18next" {
  interface CustomTypeOptions {
    defaultNS: "shared";
    resources: { [Name in keyof typeof namespaces]: (typeof namespaces)[Name]["en"] };
  }
}
