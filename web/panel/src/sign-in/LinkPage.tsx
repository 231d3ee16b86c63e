import { ErrorReason, reasonOf } from "@dakik/client";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { Stack, Text } from "@mantine/core";
import { useLocation, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { ErrorAlert } from "../shared/ErrorAlert";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { useAction } from "../shared/useAction";
import { pathInToken, returnPath } from "./returnTo";
import { SignInLayout } from "./SignInLayout";

/** Where a mailed link leads. A click uses the link up, since mail scanners open every link that they see. */
export function LinkPage(): ReactNode {
  const { t } = useTranslation("signIn");
  const router = useRouter();
  const token = useLocation().hash;

  const signIn = useAction(SignInService.method.signInWithLink, {
    onDone: ({ returnTo }) => location.replace(returnPath(returnTo)),
  });

  const { error } = signIn.errorProps;
  const dead = error !== null && reasonOf(error) === ErrorReason.LINK_INVALID;

  // The sign-in page offers a new link, and passes on whoever is signed in already.
  useEffect(() => {
    if (dead) {
      const path = pathInToken(router.state.location.hash);
      const search = { return_to: path === "/" ? undefined : path, error: "ERROR_REASON_LINK_INVALID" };

      void router.navigate({ to: "/sign-in", search, replace: true });
    }
  }, [dead, router]);

  return (
    <SignInLayout>
      <PageHeader title={t("title")} />

      <Stack>
        <Text>{t(token ? "link.ready" : "link.cut")}</Text>
        {!dead && <ErrorAlert {...signIn.errorProps} />}

        {token ? (
          <ActionButton
            loading={signIn.pending || signIn.response !== undefined}
            onClick={() => signIn.send({ token })}
          >
            {t("link.use")}
          </ActionButton>
        ) : (
          <ButtonLink to="/sign-in">{t("link.new")}</ButtonLink>
        )}
      </Stack>
    </SignInLayout>
  );
}
