import { Awaited } from "@dakik/client/workflow/v1/execution";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Group, Radio, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { Consequences } from "../workflow-definition/ActionSummary";
import { signalOf } from "../workflow-definition/definition";
import { DataInput, validateData } from "./DataInput";
import { parseData } from "./data";
import { earlierUndos, stepsAfter, waitToAnswer } from "./outlook";
import { type DialogProps, useUnchanged } from "./useUnchanged";

type Verdict = "approve" | "reject";

export function SignalDialog({
  execution,
  workflow,
  onClose,
  ...chosen
}: DialogProps & { verdict: Verdict }): ReactNode {
  const { t } = useTranslation("executions");
  const [early] = useState(execution.awaiting !== Awaited.SIGNAL);
  const { seen, unchanged, warning } = useUnchanged(execution, { anyStep: early });
  const form = useForm({
    initialValues: { verdict: chosen.verdict, payload: "" },
    validate: { payload: validateData },
  });

  const { verdict, payload } = form.values;
  const reject = verdict === "reject";
  const wait = waitToAnswer(seen, workflow);
  const atWait = { ...seen, step: wait?.name ?? "" };

  return (
    <ConfirmDialog
      method={WorkflowService.method.signalExecution}
      request={{ id: seen.id, signal: signalOf(wait), payload: parseData(payload).data, reject }}
      form={form}
      check={() => !form.validate().hasErrors && unchanged}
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

      {!reject && <Consequences title={t("approve.steps")} steps={stepsAfter(atWait, workflow)} />}
      {reject && !workflow.holdOnFailure && (
        <Consequences title={t("undone")} steps={earlierUndos(atWait, workflow)} undo />
      )}

      <DataInput label={t("payload")} description={t(`${verdict}.payload`)} {...form.getInputProps("payload")} />
      {warning}
    </ConfirmDialog>
  );
}
