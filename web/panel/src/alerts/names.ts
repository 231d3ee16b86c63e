import { type AlertKind, AlertKindSchema } from "@dakik/client/admin/v1/alert";

export type KindName = Exclude<keyof typeof AlertKind, "UNSPECIFIED">;

export const kindNames = AlertKindSchema.values.slice(1).map((kind) => kind.localName as KindName);

export const stateNames = ["OPEN", "RESOLVED", "ANY"] as const;

export type StateName = (typeof stateNames)[number];
