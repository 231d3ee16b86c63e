import type { en } from "./en";

export const tr: typeof en = {
  title: "Yürütmeler",
};
