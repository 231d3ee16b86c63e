import type { NavigationEntry } from "../shared/area";

export { en } from "./en";
export { tr } from "./tr";

export const routes = [] as const;

export const navigation: NavigationEntry[] = [];
