import type { Mail } from "@dakik/client/notification/v1/mail";
import { Box, Divider, Paper, Stack, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DescriptionItem } from "../shared/DescriptionList";

export const views = ["phone", "desktop", "text"] as const;

export type View = (typeof views)[number];

const widths = { phone: 375, desktop: 720 };

interface Props {
  mail: Mail | undefined;
  /** Without one, the mail is as wide as there is room for. */
  view?: View;
}

/** A mail as its reader will see it. */
export function MailView({ mail, view }: Props): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Paper withBorder style={{ overflow: "hidden" }}>
      <Stack component="dl" gap={4} m={0} px="md" py="xs">
        <DescriptionItem label={t("field.subjectTemplate")}>
          <b>{mail?.subject}</b>
        </DescriptionItem>
        {mail?.senderName && <DescriptionItem label={t("view.from")}>{mail.senderName}</DescriptionItem>}
        {mail?.replyTo && <DescriptionItem label={t("field.replyTo")}>{mail.replyTo}</DescriptionItem>}
      </Stack>
      <Divider />

      {view === "text" ? (
        <Text p="md" ff="monospace" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {mail?.text}
        </Text>
      ) : (
        <Frame html={mail?.html} width={view && widths[view]} />
      )}
    </Paper>
  );
}

/** It may run nothing, and has no origin in common with the panel. If `width` does not fit, it is shown smaller. */
function Frame({ html, width }: { html: string | undefined; width: number | undefined }): ReactNode {
  const { t } = useTranslation("mail");
  const { ref, width: room } = useElementSize();
  const scale = width && room ? Math.min(1, room / width) : 1;

  return (
    <Box ref={ref} h={width ? "29rem" : "21rem"} bg="var(--dakik-canvas)" style={{ overflow: "clip" }}>
      {/* A new frame for each text, since changing the old one's would add a step to the browser's history. */}
      <iframe
        key={html}
        title={t("preview.frame")}
        sandbox=""
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long mail scrolls, and a dialog would keep Tab from it.
        tabIndex={0}
        srcDoc={html}
        style={{
          display: "block",
          width: width ?? "100%",
          height: `${100 / scale}%`,
          marginInline: "auto",
          scale: String(scale),
          transformOrigin: "top left",
          border: 0,
          background: "white",
          colorScheme: "light",
        }}
      />
    </Box>
  );
}
