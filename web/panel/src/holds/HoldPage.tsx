import { useQuery } from "@connectrpc/connect-query";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { Button, Stack, Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "../shared/Card";
import { DescriptionItem, DescriptionList } from "../shared/DescriptionList";
import { formatDuration } from "../shared/format";
import { parseId } from "../shared/id";
import { ButtonLink, TextLink } from "../shared/links";
import { PageHeader } from "../shared/PageHeader";
import { QueryState } from "../shared/QueryState";
import { Section } from "../shared/Section";
import { Time } from "../shared/Time";
import { HoldCommands } from "./HoldCommands";
import { HoldScope } from "./HoldScope";
import { HoldStatus } from "./HoldStatus";
import { ProgressCard } from "./ProgressCard";
import { sendsCommands, unconfirmedCount } from "./progress";
import { ReleaseDialog, useCanRelease } from "./ReleaseDialog";
import { hasStarted, periodOf } from "./state";
import { UnconfirmedTable } from "./UnconfirmedTable";
import type { HoldWithProgress } from "./useHolds";

export function HoldPage(): ReactNode {
  const { t } = useTranslation(["holds", "shared"]);
  const { id } = useParams({ from: "/shell/holds/$id" });
  const canRelease = useCanRelease();
  const query = useQuery(AutomationService.method.getHold, { id: parseId(id) });
  const [releasing, setReleasing] = useState(false);
  const { hold, progress } = query.data ?? {};

  return (
    <>
      <PageHeader
        title={t("shared:holdNumbered", { id })}
        badge={hold && <HoldStatus hold={hold} progress={progress} />}
        description={hold && <Text style={{ overflowWrap: "anywhere" }}>{hold.reason}</Text>}
        above={
          <TextLink to="/holds" fz="sm">
            {t("title")}
          </TextLink>
        }
      >
        {hold && hasStarted(hold) && (
          <ButtonLink variant="default" to="/runs" search={{ hold: id }}>
            {t("seeRuns")}
          </ButtonLink>
        )}
        {hold && canRelease(hold) && (
          <Button variant="default" onClick={() => setReleasing(true)}>
            {t(hold.upcoming ? "callOff.open" : "release.open")}
          </Button>
        )}
      </PageHeader>

      <QueryState query={query}>{() => hold && <Details hold={hold} progress={progress} />}</QueryState>

      {releasing && hold && <ReleaseDialog hold={hold} progress={progress} onClose={() => setReleasing(false)} />}
    </>
  );
}

function Details({ hold, progress }: HoldWithProgress): ReactNode {
  const { t } = useTranslation(["holds", "shared"]);
  const { start, end } = periodOf(hold);

  return (
    <Stack>
      {hasStarted(hold) && sendsCommands(hold) && progress && <ProgressCard hold={hold} progress={progress} />}

      {hasStarted(hold) && unconfirmedCount(progress) > 0 && (
        <Section title={t("unconfirmed.title")}>
          <UnconfirmedTable holdId={hold.id} />
        </Section>
      )}

      <Card title={t("shared:details")}>
        <DescriptionList>
          <DescriptionItem label={t("covers")}>
            <HoldScope hold={hold} />
          </DescriptionItem>
          <DescriptionItem label={t("createdBy")}>{hold.createdBy || "–"}</DescriptionItem>
          <DescriptionItem label={t("starts")}>
            <Time value={start} />
          </DescriptionItem>
          <DescriptionItem label={t("ends")}>{end ? <Time value={end} /> : t("end.released")}</DescriptionItem>
          <DescriptionItem label={t("command")}>
            <HoldCommands hold={hold} />
          </DescriptionItem>

          {sendsCommands(hold) && hold.ackTimeout && (
            <DescriptionItem label={t("ackTimeout")}>{formatDuration(hold.ackTimeout)}</DescriptionItem>
          )}
        </DescriptionList>

        {hold.active && <Text c="dimmed">{t("effect")}</Text>}
        {hold.upcoming && <Text c="dimmed">{t("notYet")}</Text>}
      </Card>
    </Stack>
  );
}
