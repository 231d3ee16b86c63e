import { en as approversEn } from "./approvers/en";
import { tr as approversTr } from "./approvers/tr";
import { en as blocklistEn } from "./blocklist/en";
import { tr as blocklistTr } from "./blocklist/tr";
import { en as commonEn } from "./en";
import { en as privacyEn } from "./privacy/en";
import { tr as privacyTr } from "./privacy/tr";
import { en as reportEn } from "./report/en";
import { tr as reportTr } from "./report/tr";
import { en as rosterEn } from "./roster/en";
import { tr as rosterTr } from "./roster/tr";
import { en as templateEn } from "./template/en";
import { tr as templateTr } from "./template/tr";
import { tr as commonTr } from "./tr";

export const en = {
  ...commonEn,
  ...blocklistEn,
  ...rosterEn,
  ...approversEn,
  ...templateEn,
  ...privacyEn,
  ...reportEn,
};

export const tr: typeof en = {
  ...commonTr,
  ...blocklistTr,
  ...rosterTr,
  ...approversTr,
  ...templateTr,
  ...privacyTr,
  ...reportTr,
};
