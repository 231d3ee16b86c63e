import type { ReactNode } from "react";

/** The shell draws this above every page, for every role. */
export function MailBanner(): ReactNode {
  return null;
}
