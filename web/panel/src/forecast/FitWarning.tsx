import type { ForecastRun, ForecastSummary } from "@dakik/client/automation/v1/forecast";
import { Alert, List, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { browserZone } from "../shared/timeZone";
import { explain, formatMoment, nameOf } from "./describe";

const shownAtFirst = 2;

/** A forecast's misfits. Nothing if the plan fits. It has no links, since it stands in forms. */
export function FitWarning({ summary }: { summary: ForecastSummary | undefined }): ReactNode {
  const { t } = useTranslation("forecast");

  if (!summary?.misfits.length) {
    return null;
  }

  const { lostCount, cutShortCount, misfitCount, misfits, from, until } = summary;
  const otherCount = misfitCount - lostCount - cutShortCount;
  const closedValves = misfits.some((run) => run.closedValves);
  const late = lostCount + cutShortCount > 0 || misfits.some((run) => run.tight);

  return (
    <Alert color="orange" role="status" icon={<TriangleAlert size={18} />} title={t("fit.title")}>
      <Text>
        {lostCount > 0 && `${t("fit.lost", { count: lostCount })} `}
        {cutShortCount > 0 && `${t("fit.cutShort", { count: cutShortCount })} `}
        {otherCount > 0 && `${t("fit.other", { count: otherCount })} `}
        {t("fit.period", { from: formatMoment(from), until: formatMoment(until), zone: browserZone })}
      </Text>

      <Misfits runs={misfits.slice(0, shownAtFirst)} />

      {misfits.length > shownAtFirst && (
        <details>
          <summary>{t("fit.more", { count: misfits.length - shownAtFirst })}</summary>
          <Misfits runs={misfits.slice(shownAtFirst)} />
        </details>
      )}

      {late && <Text mt={4}>{t("fit.remedy")}</Text>}
      {closedValves && <Text mt={4}>{t("fit.valveRemedy")}</Text>}
    </Alert>
  );
}

function Misfits({ runs }: { runs: ForecastRun[] }): ReactNode {
  return (
    <List size="sm" my={4} style={{ overflowWrap: "anywhere" }}>
      {runs.map((run, index) => (
        <List.Item key={index}>
          <b>{[run.deviceId, nameOf(run), formatMoment(run.scheduledAt)].filter(Boolean).join(" · ")}</b>
          {`: ${explain(run)}`}
        </List.Item>
      ))}
    </List>
  );
}
