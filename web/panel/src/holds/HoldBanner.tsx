import { Alert, type AlertProps, Group, Text } from "@mantine/core";
import { CirclePause, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextLink } from "../shared/links";
import { HoldLink } from "../shared/resourceLinks";
import { describeEnd, describeScope } from "./describe";
import { ProgressBadge } from "./HoldStatus";
import { unconfirmedCount } from "./progress";
import type { HoldWithProgress } from "./useHolds";

const holdsShown = 3;

/** Tells of holds in force, beside what they stop. Those with the most unconfirmed devices come first. */
export function HoldBanner({ holds: given, ...alert }: { holds: HoldWithProgress[] } & AlertProps): ReactNode {
  const { t } = useTranslation("holds");
  const holds = given.filter(({ hold }) => !hold.upcoming);

  if (holds.length === 0) {
    return null;
  }

  const sorted = holds.toSorted((one, other) => unconfirmedCount(other.progress) - unconfirmedCount(one.progress));
  const unconfirmed = unconfirmedCount(sorted[0]?.progress) > 0;

  return (
    <Alert
      role="status"
      color={unconfirmed ? "orange" : "violet"}
      icon={unconfirmed ? <TriangleAlert size={18} /> : <CirclePause size={18} />}
      title={t(unconfirmed ? "inForceUnconfirmed" : "inForce", { count: holds.length })}
      {...alert}
    >
      {sorted.slice(0, holdsShown).map(({ hold, progress }) => (
        <Group key={hold.id} gap="0 0.5rem">
          <Text style={{ overflowWrap: "anywhere" }}>
            <HoldLink id={hold.id} underline="always" c="inherit" fw={700}>
              {hold.reason}
            </HoldLink>{" "}
            · {describeScope(hold)} · {describeEnd(hold)}
          </Text>
          <ProgressBadge progress={progress} />
        </Group>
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
