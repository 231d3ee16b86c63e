import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { type Alert, AlertCause } from "@dakik/client/admin/v1/alert";
import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { ButtonLink } from "../shared/links";

const places = ["runs", "devices", "holds", "executions", "workflows", "mail", "subscriptions"] as const;

/** Whether one of the server's paths leads to another page, which the person may open. */
export function useMayGoTo(path: string): boolean {
  const can = useCan();
  const { pathname } = useLocation();

  // Operators and viewers are told of a failing subscription, but cannot open it.
  return path !== "" && path !== pathname && (path !== "/subscriptions" || can(AdminService.method.listSubscriptions));
}

/** Leads to where the alert is mended, unless that is its own page. */
export function AlertLinks({ alert, size }: { alert: Alert; size?: "xs" }): ReactNode {
  const { t } = useTranslation("alerts");
  const mayGo = useMayGoTo(alert.path);
  const place = alert.path === "/" ? "overview" : places.find((name) => name === alert.path.split("/")[1]);
  const { workflow, error_code: code } = alert.arguments;
  const statuses =
    alert.cause === AlertCause.EXECUTION_FAILED ? (["FAILED"] as const) : (["HELD", "COMPENSATION_FAILED"] as const);

  if (place) {
    return (
      mayGo && (
        <ButtonLink to={alert.path} variant="default" size={size}>
          {t(`goTo.${place}`)}
        </ButtonLink>
      )
    );
  }

  // The list of executions is where many are redriven at once, so it must have none of another status.
  return (
    workflow &&
    statuses.map((status) => (
      <ButtonLink key={status} to="/executions" search={{ workflow, code, status }} variant="default" size={size}>
        {t(`goTo.executionList.${status}`)}
      </ButtonLink>
    ))
  );
}
