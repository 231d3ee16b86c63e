import type { Mail } from "@dakik/client/notification/v1/mail";
import { Box, Divider, Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

/** A mail as its reader will see it. The frame may run nothing, and has no origin in common with the panel. */
export function MailView({ mail }: { mail: Mail | undefined }): ReactNode {
  const { t } = useTranslation("mail");

  return (
    <Paper withBorder style={{ overflow: "hidden" }}>
      <Box px="md" py="xs">
        <Text size="xs" c="dimmed">
          {t("field.subjectTemplate")}
        </Text>
        <Text fw={600}>{mail?.subject}</Text>
      </Box>
      <Divider />

      {/* A new frame for each text, since changing the old one's would add a step to the browser's history. */}
      <iframe
        key={mail?.html}
        title={t("preview.frame")}
        sandbox=""
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long mail scrolls, and a dialog would keep Tab from it.
        tabIndex={0}
        srcDoc={mail?.html}
        style={{
          display: "block",
          width: "100%",
          height: "21rem",
          border: 0,
          background: "white",
          colorScheme: "light",
        }}
      />
    </Paper>
  );
}
