import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatTime } from "../shared/format";
import { Time } from "../shared/Time";
import { supportedZone } from "../shared/timeZone";

interface Props {
  times: Timestamp[];
  zone: string;
  /** What to say beside a time, such as that a hold covers it. */
  note?: (time: Timestamp) => ReactNode;
}

/** Occurrences, on the clock of the job's zone. */
export function NextTimes({ times, zone, note }: Props): ReactNode {
  const { t } = useTranslation("jobs");
  const timeZone = supportedZone(zone);

  return (
    <Stack gap={6}>
      <Stack component="ol" aria-label={t("nextTimes")} gap={6} m={0} p={0}>
        {times.map((time) => (
          <Group component="li" key={timestampMs(time)} justify="space-between" gap="0 0.5rem">
            <Text>
              {formatTime(time, { dateStyle: undefined, timeStyle: undefined, weekday: "short", timeZone })}{" "}
              <Time value={time} timeZone={timeZone} /> {note?.(time)}
            </Text>
            <Text c="dimmed" size="xs">
              <Time value={time} relative />
            </Text>
          </Group>
        ))}
      </Stack>
      <Text c="dimmed" size="xs">
        {t("inZone", { zone: timeZone })}
      </Text>
    </Stack>
  );
}
