import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";

interface Props {
  name: string;
  /** Fixed when the dialog opens, so that a refresh cannot turn a pause into a resume. */
  action: "pause" | "resume";
  onClose: () => void;
}

export function PauseDialog({ name, action, onClose }: Props): ReactNode {
  const { t } = useTranslation("workflows");

  const dialog = {
    request: { workflow: name },
    title: t(`${action}.title`, { name }),
    confirm: t(`${action}.confirm`),
    done: t(`${action}.done`, { name }),
    onClose,
  };

  return action === "pause" ? (
    <ConfirmDialog method={WorkflowService.method.pauseWorkflow} {...dialog}>
      <Text>{t("pause.effect")}</Text>
      <Text fw={600}>{t("pause.warning")}</Text>
    </ConfirmDialog>
  ) : (
    <ConfirmDialog method={WorkflowService.method.resumeWorkflow} {...dialog}>
      <Text>{t("resume.effect")}</Text>
    </ConfirmDialog>
  );
}
