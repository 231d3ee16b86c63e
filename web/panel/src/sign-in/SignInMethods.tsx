import { type GetSignInResponse, SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { Alert, Button, Divider, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { MailCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { ErrorAlert } from "../shared/ErrorAlert";
import { useAction } from "../shared/useAction";

interface Props {
  methods: GetSignInResponse;
  returnTo: string;
  /** Sends the provider to a new tab, so that this one keeps what was typed. */
  keepPage?: boolean;
}

/** The ways of signing in that the server offers. */
export function SignInMethods({ methods, returnTo, keepPage }: Props): ReactNode {
  const { t } = useTranslation("signIn");
  const oidc = `/oidc/start?${new URLSearchParams({ return_to: returnTo })}`;

  return (
    <Stack>
      {methods.oidcAvailable && (
        <>
          <Button component="a" href={oidc} target={keepPage ? "_blank" : undefined}>
            {t("oidc")}
          </Button>
          <Divider label={t("or")} />
        </>
      )}

      {methods.linkAvailable && (
        <>
          <LinkForm returnTo={returnTo} primary={!methods.oidcAvailable} />
          <Divider label={t("or")} />
        </>
      )}

      <KeyForm primary={!methods.oidcAvailable && !methods.linkAvailable} />
    </Stack>
  );
}

function LinkForm({ returnTo, primary }: { returnTo: string; primary: boolean }): ReactNode {
  const { t } = useTranslation("signIn");
  const form = useForm({ initialValues: { email: "" } });
  const request = useAction(SignInService.method.requestSignInLink, { form });

  if (request.response) {
    return (
      <Stack gap="xs">
        <Alert icon={<MailCheck size={18} />}>{t("link.sent", { email: form.values.email })}</Alert>
        <Button variant="subtle" onClick={request.reset}>
          {t("link.again")}
        </Button>
      </Stack>
    );
  }

  return (
    <form onSubmit={form.onSubmit(({ email }) => request.send({ email, returnTo }))} noValidate>
      <Stack gap="xs">
        <TextInput
          label={t("link.label")}
          description={t("link.hint")}
          inputMode="email"
          autoComplete="email"
          autoCapitalize="none"
          {...form.getInputProps("email")}
        />
        <ErrorAlert {...request.errorProps} />
        <ActionButton type="submit" variant={primary ? "filled" : "default"} loading={request.pending}>
          {t("link.submit")}
        </ActionButton>
      </Stack>
    </form>
  );
}

function KeyForm({ primary }: { primary: boolean }): ReactNode {
  const { t } = useTranslation("signIn");
  const form = useForm({ initialValues: { apiKey: "" } });
  const signIn = useAction(SignInService.method.signInWithKey, { form });

  return (
    <form onSubmit={form.onSubmit(({ apiKey }) => signIn.send({ apiKey: apiKey.trim() }))} noValidate>
      <Stack gap="xs">
        <PasswordInput
          label={t("key.label")}
          autoComplete="current-password"
          visibilityToggleButtonProps={{ "aria-label": t("key.reveal") }}
          {...form.getInputProps("apiKey")}
        />
        <ErrorAlert {...signIn.errorProps} />
        <ActionButton type="submit" variant={primary ? "filled" : "default"} loading={signIn.pending}>
          {t("key.submit")}
        </ActionButton>
      </Stack>
    </form>
  );
}
