import { en as sharedEn } from "../shared/locales/en";
import { en as refusalsEn } from "../shared/locales/refusals.en";
import { tr as refusalsTr } from "../shared/locales/refusals.tr";
import { tr as sharedTr } from "../shared/locales/tr";
import * as signIn from "../sign-in/area";
import { areas } from "./areas";
import { en } from "./en";
import { tr } from "./tr";

export const namespaces = {
  ...areas,
  signIn,
  shell: { en, tr },
  shared: { en: sharedEn, tr: sharedTr },
  refusals: { en: refusalsEn, tr: refusalsTr },
};

declare module "i18next" {
  interface CustomTypeOptions {
    defaultNS: "shared";
    resources: { [Name in keyof typeof namespaces]: (typeof namespaces)[Name]["en"] };
  }
}
