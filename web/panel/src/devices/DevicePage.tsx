import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Button, Stack, Title } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { OctagonX, Plus, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { HoldBanner } from "../holds/HoldBanner";
import { HoldDialog } from "../holds/HoldDialog";
import { covers, useHolds } from "../holds/useHolds";
import { JobTable } from "../jobs/JobTable";
import { SendCommandDialog } from "../jobs/SendCommandDialog";
import { useCan } from "../shared/access";
import { Card } from "../shared/Card";
import { Empty } from "../shared/Empty";
import { ButtonLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { DeviceTimeline } from "./DeviceTimeline";

const { createHold, createJob, listJobs, sendCommand } = AutomationService.method;

export function DevicePage(): ReactNode {
  const { t } = useTranslation(["devices", "jobs", "holds"]);
  const { id } = useParams({ from: "/shell/devices/$id" });
  const can = useCan();
  const [dialog, setDialog] = useState<"send" | "stop">();

  const jobs = useQuery(listJobs, { deviceId: id, pageSize: 1000 });
  const commands = [{ deviceId: id, labels: {} }, ...(jobs.data?.jobs ?? [])];
  const holds = useHolds().inForce.filter((hold) => commands.some((command) => covers(hold, command)));

  return (
    <>
      <PageHeader title={id} description={t("description")}>
        {can(createJob) && (
          <ButtonLink variant="default" to="/jobs/new" search={{ device: id }} leftSection={<Plus size={16} />}>
            {t("jobs:new")}
          </ButtonLink>
        )}
        {can(sendCommand) && (
          <Button variant="default" leftSection={<Send size={16} />} onClick={() => setDialog("send")}>
            {t("jobs:send.open")}
          </Button>
        )}
        {can(createHold) && (
          <Button color="red" leftSection={<OctagonX size={16} />} onClick={() => setDialog("stop")}>
            {t("holds:stop.open")}
          </Button>
        )}
      </PageHeader>

      <Stack>
        <HoldBanner holds={holds} />

        <Card title={t("timeline")}>
          <DeviceTimeline deviceId={id} jobs={jobs} />
        </Card>

        <Title order={2}>{t("jobs:title")}</Title>
        <JobTable request={{ deviceId: id, pageSize: 20 }} empty={<Empty title={t("noJobs")} />} />
      </Stack>

      {dialog === "send" && <SendCommandDialog device={id} onClose={() => setDialog(undefined)} />}
      {dialog === "stop" && <HoldDialog kind="stop" device={id} onClose={() => setDialog(undefined)} />}
    </>
  );
}
