import type { DescMethod } from "@bufbuild/protobuf";
import { createRootRoute, createRoute, type LinkProps } from "@tanstack/react-router";
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";

export const rootRoute = createRootRoute();

/** The parent of every page that needs a sign-in. */
export const shellRoute = createRoute({ getParentRoute: () => rootRoute, id: "shell" });

export interface NavigationEntry {
  to: LinkProps["to"];
  section: "top" | "devices" | "season" | "workflows" | "mail" | "administration";
  label: () => string;
  icon: LucideIcon;
  /** After the label, as a count is. */
  badge?: ComponentType;
  /** The entry shows only to those who may call this. */
  needs: DescMethod;
}

declare module "@tanstack/react-router" {
  interface StaticDataRouteOption {
    /** The page opens only for those who may call this. */
    needs?: DescMethod;
  }
}
