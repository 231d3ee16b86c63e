import type { GetSignInResponse } from "@dakik/client/admin/v1/sign_in_service";
import { Anchor, Stack, Text } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "../shared/Dialog";
import { leave } from "./leave";
import { Ways } from "./Ways";

/** Covers the page, and any dialog on it, until there is a sign-in again. */
export function ExpiredDialog({ ways }: { ways: GetSignInResponse }): ReactNode {
  const { t } = useTranslation("signIn");
  const { href } = useLocation();

  return (
    <Dialog
      title={t("expired.title")}
      withCloseButton={false}
      onClose={() => {}}
      zIndex={250}
      overlayProps={{ backgroundOpacity: 0.8 }}
    >
      <Stack>
        <Text>{t("expired.hint")}</Text>
        <Ways ways={ways} returnTo={href} keepPage />
        <Anchor component="button" type="button" size="sm" onClick={leave}>
          {t("expired.leave")}
        </Anchor>
      </Stack>
    </Dialog>
  );
}
