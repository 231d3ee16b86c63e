import { type DescMethod, getOption } from "@bufbuild/protobuf";
import type { Caller } from "@dakik/client/admin/v1/caller";
import { access } from "@dakik/client/api/v1/options";
import { createContext, use } from "react";

type Rights = Pick<Caller, "roles" | "deviceLabels">;

const noRights: Rights = { roles: [], deviceLabels: {} };

/** Who is signed in. It outlives an expired sign-in, so that the page stays as it is meanwhile. */
export const CallerContext = createContext<Caller | undefined>(undefined);

/** Whether a caller, or a hold that such a caller made, is limited to the devices that have some labels. */
export function isScoped({ deviceLabels }: Pick<Caller, "deviceLabels">): boolean {
  return Object.keys(deviceLabels).length > 0;
}

/** Reads the same option that the server enforces, so the panel has no table of roles to fall behind. */
export function canCall(caller: Rights, method: DescMethod): boolean {
  const { anyone, roles, scoped } = getOption(method, access);

  return anyone || (roles.some((role) => caller.roles.includes(role)) && (scoped || !isScoped(caller)));
}

/** Whether `next` lacks a role of `previous`, or may not reach all of the same devices. */
export function hasFewerRights(next: Rights, previous: Rights): boolean {
  return (
    previous.roles.some((role) => !next.roles.includes(role)) ||
    Object.entries(next.deviceLabels).some(([key, value]) => previous.deviceLabels[key] !== value)
  );
}

/** Returns whether the person may call a method: `can(AdminService.method.createApiKey)`. */
export function useCan(): (method: DescMethod) => boolean {
  const caller = use(CallerContext) ?? noRights;

  return (method) => canCall(caller, method);
}

/** Whether the person is limited to some devices. */
export function useIsScoped(): boolean {
  return isScoped(use(CallerContext) ?? noRights);
}
