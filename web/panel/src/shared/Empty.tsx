import { Paper, Stack, Text, ThemeIcon } from "@mantine/core";
import { Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  title: string;
  hint?: ReactNode;
  icon?: LucideIcon;
  /** What to do about it: a button or a link. */
  children?: ReactNode;
}

/** Shown in place of content, and says why there is none. */
export function Empty({ title, hint, icon: Icon = Inbox, children }: Props): ReactNode {
  return (
    <Paper withBorder px="md" py={40}>
      <Stack align="center" gap="xs" ta="center">
        <ThemeIcon variant="light" size={44} radius="xl">
          <Icon size={22} />
        </ThemeIcon>
        <Text fw={600}>{title}</Text>

        {hint && (
          <Text c="dimmed" maw={440}>
            {hint}
          </Text>
        )}

        {children}
      </Stack>
    </Paper>
  );
}
