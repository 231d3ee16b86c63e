import type { Hold } from "@dakik/client/automation/v1/hold";
import { Alert, type AlertProps, Text } from "@mantine/core";
import { CirclePause } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { describeEnd, describeScope } from "./describe";

/** Tells of holds in force, beside the jobs that they stop. */
export function HoldBanner({ holds, ...alert }: { holds: Hold[] } & AlertProps): ReactNode {
  const { t } = useTranslation("holds");

  if (holds.length === 0) {
    return null;
  }

  return (
    <Alert
      role="status"
      color="violet"
      icon={<CirclePause size={18} />}
      title={t("inForce", { count: holds.length })}
      {...alert}
    >
      {holds.slice(0, 3).map((hold) => (
        <Text key={hold.id} style={{ overflowWrap: "anywhere" }}>
          <b>{hold.reason}</b> · {describeScope(hold)} · {describeEnd(hold)}
        </Text>
      ))}
      <Text mt={4}>
        {t("effect")}{" "}
        <TextLink to="/holds" underline="always" c="inherit">
          {t("see")}
        </TextLink>
      </Text>
    </Alert>
  );
}
