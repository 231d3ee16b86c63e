import { Group, Paper, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  /** What a link to the section has after its `#`. */
  id: string;
  title: string;
  /** At the far end of the heading. */
  aside?: ReactNode;
  children: ReactNode;
}

/** A card with a heading. */
export function Section({ id, title, aside, children }: Props): ReactNode {
  return (
    <Paper component="section" id={id} aria-label={title} withBorder p="md" miw={0}>
      <Group justify="space-between" gap="xs" mb="sm">
        <Title order={2}>{title}</Title>
        {aside}
      </Group>

      {children}
    </Paper>
  );
}
