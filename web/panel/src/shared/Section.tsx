import { Box, Group, Text, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  hint?: string;
  /** Beside the title. */
  controls?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, controls, children }: Props): ReactNode {
  const id = useId();

  return (
    <Box component="section" aria-labelledby={id} miw={0}>
      <Group justify="space-between" align="flex-end" gap="xs" mb="xs">
        <Box flex="1 1 16rem">
          <Title order={2} id={id}>
            {title}
          </Title>
          {hint && <Text c="dimmed">{hint}</Text>}
        </Box>
        {controls}
      </Group>
      {children}
    </Box>
  );
}
