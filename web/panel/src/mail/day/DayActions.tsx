import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { Run } from "@dakik/client/notification/v1/run";
import { Button, Flex, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../../shared/access";
import { ConfirmDialog } from "../../shared/ConfirmDialog";
import { formatDay } from "../../shared/format";
import { ApproveDialog } from "./ApproveDialog";
import classes from "./DayActions.module.css";
import { DayPreviewDialog } from "./PreviewDialog";
import { countsOf, isClosed, isUndecided } from "./run";

const { approveRun, cancelRun, excludeRecipients, previewMail } = NotificationService.method;

/** The day's buttons. A dialog stays open when its button goes, so that whoever is second to decide is told so. */
export function DayActions({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation("mail");
  const can = useCan();
  const [openDialog, setOpenDialog] = useState<"preview" | "approve" | "cancel" | "stop">();

  const { pending: count, sent } = countsOf(run);
  const toMail = count > 0 && !isClosed(run);
  const undecided = isUndecided(run);
  const day = formatDay(run.date);
  const close = (): void => setOpenDialog(undefined);

  return (
    <>
      <Flex className={classes.buttons} gap="xs" wrap="wrap" w={{ base: "100%", sm: "auto" }}>
        {can(previewMail) && (toMail || (sent > 0 && !run.purgedAt)) && (
          <Button variant="default" flex="auto" onClick={() => setOpenDialog("preview")}>
            {t("preview.open")}
          </Button>
        )}

        {can(excludeRecipients) && toMail && run.approvedAt && (
          <Button variant="default" flex="auto" onClick={() => setOpenDialog("stop")}>
            {t("stop.open")}
          </Button>
        )}

        {can(cancelRun) && undecided && (
          <Button variant="default" flex="auto" onClick={() => setOpenDialog("cancel")}>
            {t("cancel.open")}
          </Button>
        )}

        {can(approveRun) && undecided && (
          <Button w={{ base: "100%", sm: "auto" }} h={{ base: 44, sm: 36 }} onClick={() => setOpenDialog("approve")}>
            {t("approve.open")}
          </Button>
        )}
      </Flex>

      {openDialog === "preview" && <DayPreviewDialog run={run} onClose={close} />}

      {openDialog === "approve" && <ApproveDialog run={run} onClose={close} />}

      {openDialog === "cancel" && (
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

      {openDialog === "stop" && (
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
