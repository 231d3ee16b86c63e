import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { Device } from "@dakik/client/automation/v1/device";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { Alert, Button, Stack, Text, Title } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { OctagonX, Plus, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { HoldBanner } from "../holds/HoldBanner";
import { HoldDialog } from "../holds/HoldDialog";
import { useHolds } from "../holds/useHolds";
import { JobTable } from "../jobs/JobTable";
import { SendCommandDialog } from "../jobs/SendCommandDialog";
import { Activities } from "../runs/Activities";
import { useCan } from "../shared/access";
import { Card } from "../shared/Card";
import { Empty } from "../shared/Empty";
import { Labels } from "../shared/labels";
import { ButtonLink, TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { DeviceProperties } from "./DeviceProperties";
import { DeviceStatus } from "./DeviceStatus";
import { DeviceTimeline } from "./DeviceTimeline";

const { createHold, createJob, sendCommand } = AutomationService.method;

export function DevicePage(): ReactNode {
  const { t } = useTranslation("devices");
  const { id } = useParams({ from: "/shell/devices/$id" });
  const query = useQuery(DeviceService.method.getDevice, { id });
  const device = query.data?.device;

  return (
    <>
      <PageHeader
        title={id}
        badge={device && <DeviceStatus device={device} />}
        description={
          device && (
            <Stack gap={4}>
              {device.name && <Text style={{ overflowWrap: "anywhere" }}>{device.name}</Text>}
              <Labels labels={device.labels} to="/devices" />
            </Stack>
          )
        }
        above={
          <TextLink to="/devices" fz="sm">
            {t("title")}
          </TextLink>
        }
      >
        {device && !device.retired && <Commands id={id} />}
      </PageHeader>

      <QueryState query={query}>{() => device && <Details device={device} />}</QueryState>
    </>
  );
}

function Commands({ id }: { id: string }): ReactNode {
  const { t } = useTranslation(["jobs", "holds"]);
  const can = useCan();
  const [dialog, setDialog] = useState<"send" | "stop">();

  return (
    <>
      {can(createJob) && (
        <ButtonLink variant="default" to="/jobs/new" search={{ device: id }} leftSection={<Plus size={16} />}>
          {t("new")}
        </ButtonLink>
      )}
      {can(sendCommand) && (
        <Button variant="default" leftSection={<Send size={16} />} onClick={() => setDialog("send")}>
          {t("send.open")}
        </Button>
      )}
      {can(createHold) && (
        <Button color="red" leftSection={<OctagonX size={16} />} onClick={() => setDialog("stop")}>
          {t("holds:stop.open")}
        </Button>
      )}

      {dialog === "send" && <SendCommandDialog device={id} onClose={() => setDialog(undefined)} />}
      {dialog === "stop" && <HoldDialog kind="stop" device={id} onClose={() => setDialog(undefined)} />}
    </>
  );
}

function Details({ device }: { device: Device }): ReactNode {
  const { t } = useTranslation(["devices", "jobs"]);
  const holds = useHolds(device.holdIds);

  return (
    <Stack>
      {device.retired && (
        <Alert role="status" color="gray">
          {t("retiredNotice")}
        </Alert>
      )}

      <HoldBanner holds={holds} />

      <Card title={t("activities.title")}>
        {device.activities.length > 0 ? (
          <Activities activities={device.activities} />
        ) : (
          <Text c="dimmed">{t("activities.none")}</Text>
        )}
      </Card>

      <DeviceProperties device={device} />

      <Card
        title={t("timeline")}
        aside={
          <TextLink to="/forecast" search={{ device: device.id }} fz="sm">
            {t("seeForecast")}
          </TextLink>
        }
      >
        <DeviceTimeline device={device} />
      </Card>

      <Title order={2}>{t("jobs:title")}</Title>
      <JobTable request={{ deviceId: device.id, pageSize: 20 }} empty={<Empty title={t("noJobs")} />} />
    </Stack>
  );
}
