import { Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

/** A card with a heading. */
export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Paper component="section" aria-label={title} withBorder p="md" style={{ overflowWrap: "anywhere" }}>
      <Stack gap="sm">
        <Title order={2}>{title}</Title>
        {children}
      </Stack>
    </Paper>
  );
}
