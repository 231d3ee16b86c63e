import { Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

/** A warning of a sentence or two, where an alert would be too large. */
export function Caution({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text
      fw={600}
      style={{ color: "light-dark(var(--mantine-color-orange-light-color), var(--mantine-color-orange-3))" }}
    >
      <TriangleAlert size={14} style={{ verticalAlign: "-2px" }} /> {children}
    </Text>
  );
}
