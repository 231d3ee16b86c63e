import { ErrorReason } from "@dakik/client";
import { Alert } from "@mantine/core";
import { useRouter, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { explainReason } from "../shared/errors";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { returnPath } from "./returnTo";
import { SignInLayout } from "./SignInLayout";
import { SignInMethods } from "./SignInMethods";
import { useSignIn } from "./useSignIn";

export function SignInPage(): ReactNode {
  const { t } = useTranslation("signIn");
  const { history } = useRouter();
  const search = useSearch({ from: "/sign-in" });
  const signIn = useSignIn();

  const returnTo = returnPath(search.return_to);
  const deadLink = search.error === "ERROR_REASON_LINK_INVALID";
  const signedIn = signIn.data?.caller !== undefined;

  useEffect(() => {
    if (signedIn) {
      history.replace(returnTo);
    }
  }, [signedIn, returnTo, history]);

  return (
    <SignInLayout>
      <PageHeader title={t("title")} />

      {deadLink && (
        <Alert color="yellow" mb="md" title={t("link.dead")}>
          {t(signIn.data?.linkAvailable ? "link.deadHint" : "link.deadNoMail")}
        </Alert>
      )}

      {search.error && !deadLink && (
        <Alert color="red" mb="md">
          {search.cause === "unverified_email" ? t("unverifiedEmail") : explainReason(reasonNamed(search.error))}
        </Alert>
      )}

      <QueryState query={signIn}>{(methods) => <SignInMethods methods={methods} returnTo={returnTo} />}</QueryState>
    </SignInLayout>
  );
}

function reasonNamed(name: string): ErrorReason {
  return ErrorReason[name.replace("ERROR_REASON_", "") as keyof typeof ErrorReason] ?? ErrorReason.SIGN_IN_FAILED;
}
