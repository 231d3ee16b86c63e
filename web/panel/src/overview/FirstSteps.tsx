import { useQuery } from "@connectrpc/connect-query";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Group, Stack, Text, ThemeIcon } from "@mantine/core";
import { CalendarClock, Cpu, KeyRound, Mail, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import { Card } from "../shared/Card";
import { TextLink } from "../shared/links";

const steps = [
  { name: "key", to: "/keys", Icon: KeyRound, needs: AdminService.method.createApiKey },
  { name: "devices", to: "/devices", Icon: Cpu, needs: DeviceService.method.createDevice },
  { name: "job", to: "/jobs/new", Icon: CalendarClock, needs: AutomationService.method.createJob },
  { name: "workflow", to: "/workflows", Icon: Workflow, needs: WorkflowService.method.applyWorkflow },
  { name: "mail", to: "/mail", Icon: Mail, needs: NotificationService.method.updateSettings },
] as const;

/** Whether there is no job, no workflow and no day of mail that the person can see; undefined until that is known. */
export function useIsEmptyInstall(): boolean | undefined {
  const can = useCan();
  const { listRuns } = NotificationService.method;

  const jobs = useQuery(AutomationService.method.listJobs, { pageSize: 1, includeOneOff: true });
  const workflows = useQuery(WorkflowService.method.listWorkflows, { pageSize: 1 });
  const days = useQuery(listRuns, { pageSize: 1 }, { enabled: can(listRuns) });

  if ([jobs, workflows, days].some((query) => query.isEnabled && !query.isFetched)) {
    return undefined;
  }

  return jobs.data?.jobs.length === 0 && workflows.data?.workflows.length === 0 && !days.data?.runs.length;
}

export function FirstSteps(): ReactNode {
  const { t } = useTranslation("overview");
  const can = useCan();
  const allowed = steps.filter(({ needs }) => can(needs));

  return (
    <Card id="first-steps" title={t("first.title")}>
      <Text c="dimmed">{t(allowed.length > 0 ? "first.hint" : "first.nothingAllowed")}</Text>

      <Stack component="ol" m={0} p={0}>
        {allowed.map(({ name, to, Icon }) => (
          <Group key={name} component="li" gap="sm" wrap="nowrap" align="flex-start">
            <ThemeIcon variant="light" size={32}>
              <Icon size={18} />
            </ThemeIcon>

            <div>
              <TextLink to={to} fw={600}>
                {t(`first.${name}`)}
              </TextLink>
              <Text c="dimmed">{t(`first.${name}Hint`)}</Text>
            </div>
          </Group>
        ))}
      </Stack>
    </Card>
  );
}
