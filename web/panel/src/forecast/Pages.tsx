import { Box, Button, Group, Text } from "@mantine/core";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { focusElement } from "../shared/focus";

/** Shows one of `count` pages that are all at hand. They count from 0. */
export function Pages({ count, children }: { count: number; children: (page: number) => ReactNode }): ReactNode {
  const { t } = useTranslation(["forecast", "shared"]);
  const top = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState(0);
  const page = Math.min(chosen, count - 1);

  function turn(by: number): void {
    setChosen(page + by);
    top.current?.scrollIntoView();
    focusElement(top.current);
  }

  return (
    <Box ref={top}>
      {children(page)}

      {count > 1 && (
        <Group justify="flex-end" gap="xs" mt="sm">
          <Text c="dimmed" role="status">
            {t("page", { number: page + 1, total: count })}
          </Text>
          <Button variant="default" disabled={page === 0} onClick={() => turn(-1)}>
            {t("shared:previous")}
          </Button>
          <Button variant="default" disabled={page === count - 1} onClick={() => turn(1)}>
            {t("shared:next")}
          </Button>
        </Group>
      )}
    </Box>
  );
}
