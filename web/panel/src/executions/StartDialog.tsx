import type { JsonObject } from "@bufbuild/protobuf";
import { useQuery } from "@connectrpc/connect-query";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Alert } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "@tanstack/react-router";
import { Pause } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { jsonText } from "../shared/CodeBlock";
import { ConfirmDialog } from "../shared/ConfirmDialog";
import { QueryState } from "../shared/QueryState";
import { StepList } from "../workflow-definition/ActionSummary";
import { JsonObjectInput, validateJsonObject } from "./JsonObjectInput";
import { parseJsonObject } from "./parseJsonObject";

interface Props {
  name: string;
  input?: JsonObject;
  onClose: () => void;
}

export function StartDialog({ name, input = {}, onClose }: Props): ReactNode {
  const { t } = useTranslation("executions");
  const navigate = useNavigate();
  const current = useQuery(WorkflowService.method.getWorkflow, { workflow: name });

  const form = useForm({
    initialValues: { input: Object.keys(input).length > 0 ? jsonText(input) : "" },
    validate: { input: validateJsonObject },
  });

  return (
    <ConfirmDialog
      method={WorkflowService.method.startExecution}
      request={{ workflow: name, input: parseJsonObject(form.values.input).data }}
      form={form}
      validate={() => !form.validate().hasErrors}
      title={t("start.title", { name })}
      confirm={t("start.confirm")}
      size="lg"
      onDone={({ execution }) => navigate({ to: "/executions/$id", params: { id: String(execution?.id) } })}
      onClose={onClose}
    >
      <JsonObjectInput label={t("start.input")} description={t("start.inputHint")} {...form.getInputProps("input")} />

      <QueryState query={current}>
        {({ workflow, version, state }) => (
          <>
            {state?.paused && (
              <Alert color="yellow" icon={<Pause size={18} />}>
                {t("start.paused")}
              </Alert>
            )}
            <StepList title={t("start.steps", { version })} steps={workflow?.steps ?? []} />
          </>
        )}
      </QueryState>
    </ConfirmDialog>
  );
}
