import { Tabs, Text } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { locale } from "../shared/format";
import type { Day } from "./layout";

interface Props {
  days: Day[];
  chosen: Day;
  /** Runs that fall due after this instant were not loaded. */
  loadedUntil: number;
  onChoose: (date: string | null) => void;
  children: ReactNode;
}

/** The days of the period, each with how much falls due on it and how much of that does not fit. */
export function DayTabs({ days, chosen, loadedUntil, onChoose, children }: Props): ReactNode {
  const { t } = useTranslation("forecast");
  const names = new Intl.DateTimeFormat(locale(), { weekday: "short", day: "numeric", month: "short" });
  const chosenTab = useRef<HTMLButtonElement>(null);

  // A link may name a day that is off the side of the list. scrollIntoView would move the page as well.
  useEffect(() => {
    chosenTab.current?.parentElement?.scrollTo({ left: chosenTab.current.offsetLeft });
  }, []);

  return (
    <Tabs value={chosen.date} onChange={onChoose} loop={false}>
      <Tabs.List aria-label={t("day")} mb="sm" style={{ flexWrap: "nowrap", overflowX: "auto" }}>
        {days.map(({ date, from, dueCount, misfitCount }) => (
          <Tabs.Tab
            ref={date === chosen.date ? chosenTab : undefined}
            key={date}
            value={date}
            px="xs"
            py={6}
            style={{ alignItems: "start", outlineOffset: -2 }}
          >
            <Text span display="block" fw={600}>
              {names.format(from)}
            </Text>
            <Text span display="block" size="xs" c="dimmed">
              {from > loadedUntil ? t("notLoaded") : t("dueCount", { count: dueCount })}
            </Text>
            {misfitCount > 0 && (
              <Text span display="block" size="xs" fw={600} c="var(--mantine-color-error)">
                {t("misfits", { count: misfitCount })}
              </Text>
            )}
          </Tabs.Tab>
        ))}
      </Tabs.List>

      <Tabs.Panel value={chosen.date}>{children}</Tabs.Panel>
    </Tabs>
  );
}
