import { Alert, Group } from "@mantine/core";
import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../../shared/links";
import { formatNearDay } from "./dates";
import { useUpcoming } from "./useUpcoming";

/** Keeps whoever came for one day from leaving while others wait. */
export function OtherWaitingDays({ date }: { date: string }): ReactNode {
  const { t } = useTranslation("mail");
  const others = useUpcoming().data?.waiting.filter((run) => run.date !== date) ?? [];

  return (
    others.length > 0 && (
      <Alert
        role="status"
        color="violet"
        icon={<CalendarClock size={18} />}
        title={t("others.title", { count: others.length })}
      >
        <Group gap="md" style={{ rowGap: "var(--mantine-spacing-xs)" }}>
          {others.map((run) => (
            <TextLink key={run.date} to="/mail/$date" params={{ date: run.date }} c="inherit" underline="always">
              {formatNearDay(run.date)}
            </TextLink>
          ))}

          <TextLink to="/mail" activeOptions={{ exact: true }} c="inherit" underline="always" fw={600}>
            {t("others.all")}
          </TextLink>
        </Group>
      </Alert>
    )
  );
}
