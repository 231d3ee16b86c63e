import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { ActionIcon, Box, Group, Stack, Text, Tooltip } from "@mantine/core";
import { LogOut } from "lucide-react";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { CallerContext, isScoped } from "../shared/access";
import { ErrorAlert } from "../shared/ErrorAlert";
import { labelText, sortedLabels } from "../shared/labels";
import { roleLabel } from "../shared/roles";
import { useAction } from "../shared/useAction";
import { reloadToSignIn } from "../sign-in/reloadToSignIn";

export function Account(): ReactNode {
  const { t } = useTranslation("shell");
  const caller = use(CallerContext);

  const signOut = useAction(SignInService.method.signOut, { onDone: reloadToSignIn });

  return (
    <Stack gap="xs" py="sm" pl="lg" pr="sm" style={{ borderTop: "1px solid var(--dakik-line)" }}>
      <ErrorAlert {...signOut.errorProps} />

      <Group gap="xs" wrap="nowrap">
        <Box miw={0} flex={1}>
          <Text fw={600} style={{ overflowWrap: "anywhere" }}>
            {caller?.name}
          </Text>
          <Text size="xs" c="dimmed">
            {caller?.roles.map(roleLabel).join(", ")}
          </Text>
          {caller && isScoped(caller) && (
            <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
              {t("limitedTo", { labels: sortedLabels(caller.deviceLabels).map(labelText).join(", ") })}
            </Text>
          )}
        </Box>

        <Tooltip label={t("signOut")}>
          <ActionIcon size="lg" aria-label={t("signOut")} loading={signOut.pending} onClick={() => signOut.send({})}>
            <LogOut size={17} />
          </ActionIcon>
        </Tooltip>
      </Group>
    </Stack>
  );
}
