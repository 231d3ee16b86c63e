import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { type ReactNode, useSyncExternalStore } from "react";
import { formatRelative, formatTime } from "./format";

interface Props {
  value: Timestamp | undefined;
  /** "3 minutes ago", kept current. */
  relative?: boolean;
  timeZone?: string;
}

/** A moment, with the whole of it and its zone on hover; a dash if there is none. */
export function Time({ value, relative, timeZone }: Props): ReactNode {
  if (!value) {
    return "–";
  }

  return (
    <time
      dateTime={timestampDate(value).toISOString()}
      title={formatTime(value, { dateStyle: "full", timeStyle: "long", timeZone })}
    >
      {relative ? <Relative value={value} /> : formatTime(value, { timeZone })}
    </time>
  );
}

function Relative({ value }: { value: Timestamp }): ReactNode {
  return formatRelative(value, useNow());
}

/** The present in milliseconds, renewed every second. */
export function useNow(): number {
  return useSyncExternalStore(everySecond, () => Math.ceil(Date.now() / 1000) * 1000);
}

function everySecond(notify: () => void): () => void {
  const timer = setInterval(notify, 1000);

  return () => clearInterval(timer);
}
