import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { Stack, Text } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { ErrorAlert } from "../shared/ErrorAlert";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { useAction } from "../shared/useAction";
import { returnPath } from "./returnTo";
import { SignInLayout } from "./SignInLayout";

/** Where a mailed link leads. A click uses the link up, since mail scanners open every link that they see. */
export function LinkPage(): ReactNode {
  const { t } = useTranslation("signIn");
  const token = useLocation().hash;

  const signIn = useAction(SignInService.method.signInWithLink, {
    onDone: ({ returnTo }) => location.replace(returnPath(returnTo)),
  });

  return (
    <SignInLayout>
      <PageHeader title={t("title")} />

      <Stack>
        {signIn.errorProps.error ? <ErrorAlert {...signIn.errorProps} /> : token && <Text>{t("link.ready")}</Text>}

        {token && (
          <ActionButton
            loading={signIn.pending || signIn.response !== undefined}
            onClick={() => signIn.send({ token })}
          >
            {t("link.use")}
          </ActionButton>
        )}

        {(!token || signIn.errorProps.error !== null) && (
          <ButtonLink to="/sign-in" variant="default">
            {t("link.new")}
          </ButtonLink>
        )}
      </Stack>
    </SignInLayout>
  );
}
