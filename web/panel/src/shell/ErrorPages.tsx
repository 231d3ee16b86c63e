import { Button } from "@mantine/core";
import { createRoute } from "@tanstack/react-router";
import { Compass, Lock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useIsScoped } from "../shared/access";
import { shellRoute } from "../shared/area";
import { Empty } from "../shared/Empty";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";

export const notFoundRoute = createRoute({ getParentRoute: () => shellRoute, path: "$", component: NotFoundPage });

function NotFoundPage(): ReactNode {
  const { t } = useTranslation("shell");

  return (
    <>
      <PageHeader title={t("notFound.title")} />
      <Empty icon={Compass} title={t("notFound.hint")}>
        <ButtonLink to="/" variant="default">
          {t("home")}
        </ButtonLink>
      </Empty>
    </>
  );
}

export function ForbiddenPage(): ReactNode {
  const { t } = useTranslation("shell");
  const why = useIsScoped() ? "outOfScope" : "forbidden";

  return (
    <>
      <PageHeader title={t(`${why}.title`)} />
      <Empty icon={Lock} title={t(`${why}.hint`)} />
    </>
  );
}

export function CrashPage(): ReactNode {
  const { t } = useTranslation("shell");

  return (
    <div role="alert">
      <PageHeader title={t("crashed.title")} />
      <Empty icon={TriangleAlert} title={t("crashed.hint")}>
        <Button onClick={() => location.reload()}>{t("crashed.reload")}</Button>
      </Empty>
    </div>
  );
}
