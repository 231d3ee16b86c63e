import { type DescMethod, getOption } from "@bufbuild/protobuf";
import type { Role } from "@dakik/client";
import type { Caller } from "@dakik/client/admin/v1/caller";
import { access } from "@dakik/client/api/v1/options";
import { createContext, use } from "react";

/** Who is signed in. It outlives an expired sign-in, so that the page stays as it is meanwhile. */
export const CallerContext = createContext<Caller | undefined>(undefined);

/** Reads the same option that the server enforces, so the panel has no table of roles to fall behind. */
export function canCall(roles: readonly Role[], method: DescMethod): boolean {
  const allowed = getOption(method, access);

  return allowed.anyone || allowed.roles.some((role) => roles.includes(role));
}

/** Returns whether the person may call a method: `may(AdminService.method.createApiKey)`. */
export function useCan(): (method: DescMethod) => boolean {
  const roles = use(CallerContext)?.roles ?? [];

  return (method) => canCall(roles, method);
}
