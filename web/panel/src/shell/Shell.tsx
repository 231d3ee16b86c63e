import type { Caller } from "@dakik/client/admin/v1/caller";
import { Navigate, Outlet, useMatches, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { CallerContext, hasFewerRights, useCan } from "../shared/access";
import { QueryState } from "../shared/QueryState";
import { ExpiredDialog } from "../sign-in/ExpiredDialog";
import { SignInLayout } from "../sign-in/SignInLayout";
import { useSignIn } from "../sign-in/useSignIn";
import { ForbiddenPage } from "./ErrorPages";
import { Layout } from "./Layout";
import { useNavigationEntries } from "./Navigation";

/** Surrounds every page that needs a sign-in. If that ends, the page stays, under a dialog that asks for another. */
export function Shell(): ReactNode {
  const signIn = useSignIn();
  const [caller, setCaller] = useState<Caller>();
  const latest = signIn.data?.caller;

  // What has been fetched and typed so far is not for somebody who has fewer rights.
  if (latest && caller && hasFewerRights(latest, caller)) {
    return <Reload />;
  }

  if (latest && latest !== caller) {
    setCaller(latest);
  }

  if (!caller) {
    return signIn.isPending && signIn.errorUpdateCount === 0 ? null : (
      <SignInLayout>
        <QueryState query={signIn}>{() => <RedirectToSignIn />}</QueryState>
      </SignInLayout>
    );
  }

  return (
    <CallerContext value={caller}>
      <Layout>
        <Page />
      </Layout>

      {signIn.data && !signIn.data.caller && <ExpiredDialog methods={signIn.data} />}
    </CallerContext>
  );
}

function Reload(): ReactNode {
  useEffect(() => location.reload(), []);

  return null;
}

function RedirectToSignIn(): ReactNode {
  const router = useRouter();
  const [href] = useState(router.state.location.href);

  // `<Navigate>` would loop: it navigates on each render, and navigating renders it.
  useEffect(() => {
    void router.navigate({ to: "/sign-in", search: { return_to: href === "/" ? undefined : href }, replace: true });
  }, [router, href]);

  return null;
}

function Page(): ReactNode {
  const can = useCan();
  const first = useNavigationEntries().find(({ section }) => section !== "top");
  const page = useMatches().at(-1);

  if (!page?.staticData.needs || can(page.staticData.needs)) {
    return <Outlet />;
  }

  // Somebody who has no overview starts at the first page of their own work. A banner there tells of alerts.
  return page.pathname === "/" && first ? <Navigate to={first.to} replace /> : <ForbiddenPage />;
}
