import { Badge } from "@mantine/core";
import type { ReactNode } from "react";
import { countText, useOpenAlerts, worstColor } from "./useOpenAlerts";

export function OpenCount(): ReactNode {
  const { data } = useOpenAlerts();

  return data?.alerts.length ? (
    <Badge color={worstColor(data)} ml="auto">
      {countText(data)}
    </Badge>
  ) : null;
}
