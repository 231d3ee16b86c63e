import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

export function Logo({ size = 24 }: { size?: number }): ReactNode {
  return (
    <Group gap={size / 3} wrap="nowrap">
      <img src="/favicon.svg" alt="" width={size} height={size} />
      <Text span fz={size * 0.8} fw={700} lts="-0.02em">
        Dakik
      </Text>
    </Group>
  );
}
