import { Role } from "@dakik/client";
import { t } from "i18next";

export type RoleName = Exclude<keyof typeof Role, "UNSPECIFIED">;

export function roleLabel(role: Role): string {
  return t(`role.${Role[role] as RoleName}`);
}
