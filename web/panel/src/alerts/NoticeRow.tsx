import { Group, Stack, Text, ThemeIcon } from "@mantine/core";
import { Check, CircleX, Clock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import classes from "./NoticeRow.module.css";

const tones = {
  bad: { color: "red", Icon: CircleX },
  warning: { color: "orange", Icon: TriangleAlert },
  waiting: { color: "violet", Icon: Clock },
  quiet: { color: "gray", Icon: Check },
};

export type NoticeTone = keyof typeof tones;

export function NoticeList({ label, children }: { label?: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className={classes.list}>
      {children}
    </ul>
  );
}

/** An alert, or anything else that needs attention, in a `NoticeList`. */
export function NoticeRow(props: { tone: NoticeTone; title: ReactNode; children: ReactNode }): ReactNode {
  const { t } = useTranslation("alerts");
  const { color, Icon } = tones[props.tone];

  return (
    <Group component="li" gap="sm" wrap="nowrap" align="flex-start">
      <ThemeIcon variant="light" color={color} size={32} role="img" aria-label={t(`tone.${props.tone}`)}>
        <Icon size={18} />
      </ThemeIcon>

      <Stack gap={6} miw={0} flex={1} my="auto">
        <Text fw={600}>{props.title}</Text>
        {props.children}
      </Stack>
    </Group>
  );
}
