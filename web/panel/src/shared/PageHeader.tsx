import { Box, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  /** Beside the title, as a status is. */
  badge?: ReactNode;
  /** Above the title, as a link to the list is. */
  above?: ReactNode;
  /** The page's buttons. */
  children?: ReactNode;
}

/** Every page's heading. It names the browser's tab too. */
export function PageHeader({ title, description, badge, above, children }: Props): ReactNode {
  useDocumentTitle(`${title} · Dakik`);

  return (
    <Group justify="space-between" align="flex-end" mb="lg">
      <Box miw={0} flex="1 1 18rem">
        {above}

        <Group gap="sm">
          <Title order={1}>{title}</Title>
          {badge}
        </Group>

        {description && (
          <Text component="div" c="dimmed" mt={4}>
            {description}
          </Text>
        )}
      </Box>

      {children && <Group gap="xs">{children}</Group>}
    </Group>
  );
}
