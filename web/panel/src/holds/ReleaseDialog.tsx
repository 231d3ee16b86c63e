import { useQuery } from "@connectrpc/connect-query";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Hold } from "@dakik/client/automation/v1/hold";
import { Alert, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { CallerContext, canCall, isScoped } from "../shared/access";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { noLiveRefresh } from "../shared/queries";
import { describePeriod, describeScope } from "./describe";
import { unconfirmedCount } from "./progress";
import type { HoldWithProgress } from "./useHolds";

const { releaseHold } = AutomationService.method;

/** Returns whether to offer a hold's release. Somebody who is limited to some devices may release only their own. */
export function useCanRelease(): (hold: Hold) => boolean {
  const caller = use(CallerContext);
  const actorId = useQuery(SignInService.method.getSignIn, {}, noLiveRefresh).data?.actorId;

  return (hold) =>
    caller !== undefined &&
    (hold.active || hold.upcoming) &&
    canCall(caller, releaseHold) &&
    (!isScoped(caller) || (isScoped(hold) && hold.createdById === actorId));
}

export function ReleaseDialog({ hold, progress, onClose }: HoldWithProgress & { onClose: () => void }): ReactNode {
  const { t } = useTranslation("holds");
  const action = hold.upcoming ? "callOff" : "release";
  const count = hold.upcoming ? 0 : unconfirmedCount(progress);

  return (
    <ConfirmDialog
      method={releaseHold}
      request={{ id: hold.id }}
      title={t(`${action}.title`)}
      confirm={t(`${action}.confirm`)}
      done={t(`${action}.done`)}
      danger={count > 0}
      onClose={onClose}
    >
      <Text style={{ overflowWrap: "anywhere" }}>
        <b>{hold.reason}</b> · {describeScope(hold)}
        {hold.upcoming && ` · ${describePeriod(hold)}`}
      </Text>
      <Text>{t(`${action}.warning`)}</Text>

      {count > 0 && (
        <Alert role="status" color="orange" icon={<TriangleAlert size={18} />}>
          {t("release.unconfirmed", { count })}
        </Alert>
      )}
    </ConfirmDialog>
  );
}
