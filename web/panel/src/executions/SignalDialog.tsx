import { Awaited } from "@dakik/client/workflow/v1/execution";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Group, Radio, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { StepList } from "../workflow-definition/ActionSummary";
import { signalOf } from "../workflow-definition/definition";
import { JsonObjectInput, validateJsonObject } from "./JsonObjectInput";
import { parseJsonObject } from "./parseJsonObject";
import { earlierUndos, stepsAfter, waitToAnswer } from "./predict";
import { type DialogProps, useStaleGuard } from "./useStaleGuard";

type Verdict = "approve" | "reject";

export function SignalDialog({
  execution,
  workflow,
  onClose,
  ...chosen
}: DialogProps & { verdict: Verdict }): ReactNode {
  const { t } = useTranslation("executions");
  const [early] = useState(execution.awaiting !== Awaited.SIGNAL);
  const { snapshot, unchanged, warning } = useStaleGuard(execution, { anyStep: early });
  const form = useForm({
    initialValues: { verdict: chosen.verdict, payload: "" },
    validate: { payload: validateJsonObject },
  });

  const { verdict, payload } = form.values;
  const reject = verdict === "reject";
  const wait = waitToAnswer(snapshot, workflow);
  const atWait = { ...snapshot, step: wait?.name ?? "" };

  return (
    <ConfirmDialog
      method={WorkflowService.method.signalExecution}
      request={{ id: snapshot.id, signal: signalOf(wait), payload: parseJsonObject(payload).data, reject }}
      form={form}
      validate={() => !form.validate().hasErrors && unchanged}
      title={t(`${verdict}.title`, { step: wait?.name })}
      confirm={t(`${verdict}.confirm`)}
      done={t(`${verdict}.done`, { step: wait?.name })}
      danger={reject}
      size="lg"
      onClose={onClose}
    >
      {early && (
        <Radio.Group label={t("early.verdict")} description={t("early.effect")} {...form.getInputProps("verdict")}>
          <Group mt="xs">
            <Radio value="approve" label={t("approve.open")} />
            <Radio value="reject" label={t("reject.open")} />
          </Group>
        </Radio.Group>
      )}

      <Text>{t(!reject ? "approve.effect" : workflow.holdOnFailure ? "reject.holds" : "reject.undoes")}</Text>

      {!reject && <StepList title={t("approve.steps")} steps={stepsAfter(atWait, workflow)} />}
      {reject && !workflow.holdOnFailure && (
        <StepList title={t("undone")} steps={earlierUndos(atWait, workflow)} undo />
      )}

      <JsonObjectInput label={t("payload")} description={t(`${verdict}.payload`)} {...form.getInputProps("payload")} />
      {warning}
    </ConfirmDialog>
  );
}
