import { Group, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  /** What a link to the section has after its `#`. */
  id?: string;
  title: string;
  /** At the far end of the heading. */
  aside?: ReactNode;
  children: ReactNode;
}

/** A card with a heading. */
export function Card({ id, title, aside, children }: Props): ReactNode {
  return (
    <Paper
      component="section"
      id={id}
      aria-label={title}
      withBorder
      p="md"
      miw={0}
      style={{ overflowWrap: "anywhere" }}
    >
      <Group justify="space-between" gap="xs" mb="sm">
        <Title order={2}>{title}</Title>
        {aside}
      </Group>

      <Stack gap="sm">{children}</Stack>
    </Paper>
  );
}
