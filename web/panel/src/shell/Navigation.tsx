import { Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useCan } from "../shared/access";
import type { NavigationEntry } from "../shared/area";
import { areas } from "./areas";
import classes from "./Layout.module.css";

/** The entries that the person's roles allow, in order. */
export function useNavigationEntries(): NavigationEntry[] {
  const can = useCan();

  return Object.values(areas)
    .flatMap((area): readonly NavigationEntry[] => area.navigation)
    .filter((entry) => can(entry.needs));
}

export function Navigation({ onChoose }: { onChoose: () => void }): ReactNode {
  const { t } = useTranslation("shell");
  const entries = useNavigationEntries();

  return (
    <Stack gap={2} p="sm" flex={1} style={{ overflowY: "auto" }}>
      {entries.map(({ to, section, label, icon: Icon, badge: Badge }, index) => (
        <Fragment key={to}>
          {section !== "top" && section !== entries[index - 1]?.section && (
            <Text size="xs" c="dimmed" fw={600} px={10} mt={index > 0 ? "sm" : 0} mb={2}>
              {t(`section.${section}`)}
            </Text>
          )}

          <Link to={to} className={classes.entry} onClick={onChoose}>
            <Icon size={17} />
            {label()}
            {Badge && <Badge />}
          </Link>
        </Fragment>
      ))}
    </Stack>
  );
}
