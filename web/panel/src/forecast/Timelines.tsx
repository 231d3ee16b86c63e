import { Stack, Text } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { useCommandTypes } from "../commands/types";
import { Card } from "../shared/Card";
import { labelText } from "../shared/labels";
import { TextLink } from "../shared/links";
import { type Bar, type Day, pagesOf, rowsOf } from "./layout";
import { Pages } from "./Pages";
import { RunDialog } from "./RunDetails";
import { Legend, Timeline } from "./Timeline";

/** A day, with a timeline for each group. */
export function Timelines({ day, groupBy }: { day: Day; groupBy: string }): ReactNode {
  const { t } = useTranslation("forecast");
  const search = useSearch({ from: "/shell/forecast" });
  const { data: types } = useCommandTypes();
  const pages = useMemo(() => pagesOf(rowsOf(day.bars, types ?? [])), [day, types]);
  const [opened, setOpened] = useState<Bar>();

  function titleOf(group: string): string {
    if (!groupBy) {
      return t("allDevices");
    }

    return group ? `${groupBy}: ${group}` : t("ungrouped", { key: groupBy });
  }

  function linkTo(group: string): ReactNode {
    const label = labelText([groupBy, group]);

    if (label === search.label && !search.outcome) {
      return null;
    }

    return (
      <TextLink to="/forecast" search={{ ...search, label, outcome: undefined, day: day.date }}>
        {t("onlyGroup")}
      </TextLink>
    );
  }

  return (
    <Stack gap="xs">
      <Legend />
      <Text size="xs" c="dimmed">
        {t("keys")}
      </Text>

      <Pages count={pages.length}>
        {(page) => (
          <Stack>
            {pages[page]?.map((rows) => {
              const group = rows[0]?.group ?? "";

              return (
                <Card key={group} title={titleOf(group)} aside={group && linkTo(group)}>
                  <Timeline rows={rows} day={day} onOpen={setOpened} />
                </Card>
              );
            })}
          </Stack>
        )}
      </Pages>

      {opened && <RunDialog bar={opened} groupBy={groupBy} onClose={() => setOpened(undefined)} />}
    </Stack>
  );
}
