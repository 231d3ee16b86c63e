import type { GetSignInResponse } from "@dakik/client/admin/v1/sign_in_service";
import { Anchor, Stack, Text } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "../shared/Dialog";
import { reloadToSignIn } from "./reloadToSignIn";
import { SignInMethods } from "./SignInMethods";

/** Covers the page, and any dialog on it, until there is a sign-in again. */
export function ExpiredDialog({ methods }: { methods: GetSignInResponse }): ReactNode {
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
        <SignInMethods methods={methods} returnTo={href} keepPage />
        <Anchor component="button" type="button" size="sm" onClick={reloadToSignIn}>
          {t("expired.leave")}
        </Anchor>
      </Stack>
    </Dialog>
  );
}
