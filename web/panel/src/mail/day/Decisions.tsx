import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { type Run, RunStatus } from "@dakik/client/notification/v1/run";
import { Button, Flex, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useMay } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { formatDay } from "../../shared/format";
import { useSetup } from "../useSetup";
import classes from "./Decisions.module.css";
import { DayPreviewDialog } from "./PreviewDialog";
import { When } from "./Standing";
import { countsOf, hasPassed, isClosed } from "./stage";

const { approveRun, cancelRun, excludeRecipients, previewMail } = NotificationService.method;

/** The day's buttons. A dialog outlasts its button, so that whoever is second to decide is told so. */
export function Decisions({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const may = useMay();
  const setup = useSetup().data;
  const [asking, setAsking] = useState<"preview" | "approve" | "cancel" | "stop">();

  const { pending: count, sent } = countsOf(run);
  const toMail = count > 0 && !isClosed(run);
  const undecided = toMail && run.status === RunStatus.PENDING_APPROVAL && !hasPassed(run, setup);
  const day = formatDay(run.date);
  const close = (): void => setAsking(undefined);

  return (
    <>
      <Flex className={classes.buttons} gap="xs" wrap="wrap" w={{ base: "100%", sm: "auto" }}>
        {may(previewMail) && (toMail || (sent > 0 && !run.purgedAt)) && (
          <Button variant="default" flex="auto" onClick={() => setAsking("preview")}>
            {t("preview.open")}
          </Button>
        )}

        {may(excludeRecipients) && toMail && run.approvedAt && (
          <Button variant="default" flex="auto" onClick={() => setAsking("stop")}>
            {t("stop.open")}
          </Button>
        )}

        {may(cancelRun) && undecided && (
          <Button variant="default" flex="auto" onClick={() => setAsking("cancel")}>
            {t("cancel.open")}
          </Button>
        )}

        {may(approveRun) && undecided && (
          <Button w={{ base: "100%", sm: "auto" }} h={{ base: 44, sm: 36 }} onClick={() => setAsking("approve")}>
            {t("approve.open")}
          </Button>
        )}
      </Flex>

      {asking === "preview" && <DayPreviewDialog run={run} onClose={close} />}

      {asking === "approve" && (
        <ConfirmDialog
          method={approveRun}
          request={{ date: run.date }}
          title={t("approve.title", { day })}
          confirm={t("approve.confirm")}
          done={t("approve.done")}
          onClose={close}
        >
          <Text fw={600}>
            {t("approve.count", { count })} <When run={run} />
          </Text>
          <Text>{t("approve.final")}</Text>
        </ConfirmDialog>
      )}

      {asking === "cancel" && (
        <ConfirmDialog
          method={cancelRun}
          request={{ date: run.date }}
          title={t("cancel.title", { day })}
          confirm={t("cancel.open")}
          done={t("cancel.done")}
          danger
          onClose={close}
        >
          <Text>{t("cancel.warning")}</Text>
        </ConfirmDialog>
      )}

      {asking === "stop" && (
        <ConfirmDialog
          method={excludeRecipients}
          request={{ date: run.date, allPending: true }}
          title={t("stop.title")}
          confirm={t("stop.open")}
          done={t("stop.done")}
          danger
          onClose={close}
        >
          <Text>{t("stop.warning", { count })}</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
