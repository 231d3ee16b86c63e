import { Group, Paper, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Logo } from "../shared/Logo";
import { Preferences } from "../shared/Preferences";

/** The card in which everything before a sign-in is shown. */
export function SignInLayout({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation("signIn");

  return (
    <Stack component="main" maw={420} mx="auto" px="md" pt="10vh" pb="xl" gap="lg">
      <Stack align="center" gap={4}>
        <Logo size={40} />
        <Text c="dimmed">{t("motto")}</Text>
      </Stack>

      <Paper withBorder p="xl" radius="lg" shadow="xs">
        {children}
      </Paper>

      <Group justify="center" gap="xs">
        <Preferences />
      </Group>
    </Stack>
  );
}
