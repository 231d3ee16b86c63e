import { SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** A resource's properties, as a grid of `<Fact>`. */
export function DescriptionList({ children }: { children: ReactNode }): ReactNode {
  return (
    <SimpleGrid component="dl" cols={{ base: 2, md: 4 }} m={0}>
      {children}
    </SimpleGrid>
  );
}

export function DescriptionItem({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <Text component="dt" size="xs" c="dimmed">
        {label}
      </Text>
      <Text component="dd">{children}</Text>
    </div>
  );
}
