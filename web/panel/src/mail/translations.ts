import { en as approversEn } from "./approvers/en";
import { tr as approversTr } from "./approvers/tr";
import { en as blocklistEn } from "./blocklist/en";
import { tr as blocklistTr } from "./blocklist/tr";
import { en as commonEn } from "./en";
import { en as rosterEn } from "./roster/en";
import { tr as rosterTr } from "./roster/tr";
import { en as templateEn } from "./template/en";
import { tr as templateTr } from "./template/tr";
import { tr as commonTr } from "./tr";

export const en = { ...commonEn, ...blocklistEn, ...rosterEn, ...approversEn, ...templateEn };

export const tr: typeof en = { ...commonTr, ...blocklistTr, ...rosterTr, ...approversTr, ...templateTr };
