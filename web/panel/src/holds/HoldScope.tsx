import type { Hold } from "@dakik/client/automation/v1/hold";
import type { ReactNode } from "react";
import { describeScope, devicesShown } from "./describe";

/** What a hold covers. A long list of devices unfolds. */
export function HoldScope({ hold }: { hold: Hold }): ReactNode {
  if (hold.deviceIds.length <= devicesShown) {
    return describeScope(hold);
  }

  return (
    <details>
      <summary>{describeScope(hold)}</summary>
      {hold.deviceIds.slice(devicesShown).join(", ")}
    </details>
  );
}
