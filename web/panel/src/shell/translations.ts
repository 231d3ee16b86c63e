import { en as commandsEn } from "../commands/en";
import { tr as commandsTr } from "../commands/tr";
import { en as scheduleEn } from "../schedule/en";
import { tr as scheduleTr } from "../schedule/tr";
import { en as sharedEn } from "../shared/locales/en";
import { en as errorsEn } from "../shared/locales/errors.en";
import { tr as errorsTr } from "../shared/locales/errors.tr";
import { tr as sharedTr } from "../shared/locales/tr";
import * as signIn from "../sign-in/area";
import { en as spreadsheetEn } from "../spreadsheet/en";
import { en as faultsEn } from "../spreadsheet/faults.en";
import { tr as faultsTr } from "../spreadsheet/faults.tr";
import { tr as spreadsheetTr } from "../spreadsheet/tr";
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
  errors: { en: errorsEn, tr: errorsTr },
  spreadsheet: { en: spreadsheetEn, tr: spreadsheetTr },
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
