import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useMailConfig } from "../useMailConfig";
import { addDays, datesIn } from "./dates";
import { PrepareDialog } from "./PrepareDialog";
import type { Upcoming } from "./useUpcoming";

/** Offers the days after today that can be prepared and have no record yet. */
export function PrepareAhead({ upcoming }: { upcoming: Upcoming }): ReactNode {
  const { t } = useTranslation("mail");
  const config = useMailConfig().data;
  const [offered, setOffered] = useState<string[]>();

  if (!config) {
    return null;
  }

  const free = datesIn({ first: addDays(upcoming.today, 1), last: config.readiness.lastPreparableDate }).filter(
    (date) => !upcoming.runs.some((run) => run.date === date),
  );

  return (
    <>
      {upcoming.enabled && free.length > 0 && (
        <Button variant="default" onClick={() => setOffered(free)}>
          {t("prepare.ahead")}
        </Button>
      )}

      {offered && <PrepareDialog dates={offered} config={config} onClose={() => setOffered(undefined)} />}
    </>
  );
}
