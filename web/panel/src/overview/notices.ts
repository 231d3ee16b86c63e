import { durationMs } from "@bufbuild/protobuf/wkt";
import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import type { ListHoldsResponse } from "@dakik/client/automation/v1/automation_service";
import type { Targets } from "@dakik/client/automation/v1/targets";
import { type Run as Day, RunStage } from "@dakik/client/notification/v1/run";
import type { LinkOptions } from "@tanstack/react-router";
import { t } from "i18next";
import type { NoticeTone } from "../alerts/NoticeRow";
import { isScoped } from "../shared/access";
import { formatDuration, formatNumber } from "../shared/format";
import { evaluateTargets } from "./targets";

const maxReasons = 4;

/** Something that needs attention, and is no alert. */
export interface Notice {
  tone: NoticeTone;
  title: string;
  detail: string;
  /** Where it is dealt with, if the panel has such a place. */
  link?: LinkOptions;
}

/** The leader opens alerts by writing to the database, so it cannot report these. The replica that answered does. */
export function* replicaNotices({ leader, database, replica }: GetStatusResponse): Generator<Notice> {
  if (!leader) {
    yield {
      tone: "bad",
      title: t("overview:notice.noLeader"),
      detail: t("overview:notice.noLeaderHint"),
      link: { to: "/", hash: "leader" },
    };
  }

  if (database?.writeError) {
    yield { tone: "bad", title: t("overview:notice.writeError", { replica }), detail: database.writeError };
  }

  const secondsAhead = database?.replicaClockOffset ? durationMs(database.replicaClockOffset) / 1000 : 0;

  // Less than a second counts as level, as it does in `dakik status`.
  if (Math.abs(secondsAhead) >= 1) {
    const offset = formatDuration(Math.round(Math.abs(secondsAhead)) * 1000, 2);

    yield {
      tone: "warning",
      title: t(`overview:notice.replicaClock.${secondsAhead > 0 ? "ahead" : "behind"}`, { replica, offset }),
      detail: t("overview:notice.replicaClockHint"),
    };
  }
}

export function* holdNotices(inForce: ListHoldsResponse | undefined): Generator<Notice> {
  const { holds = [], nextPageToken } = inForce ?? {};
  const all = holds.find((hold) => hold.all && !isScoped(hold));
  const reasons = holds.slice(0, maxReasons).map(({ reason }) => reason);
  const number = formatNumber(holds.length) + (nextPageToken ? "+" : "");

  if (all) {
    yield { tone: "bad", title: t("overview:notice.allHeld"), detail: all.reason, link: { to: "/holds" } };
  } else if (holds.length > 0) {
    yield {
      tone: "waiting",
      title: t("overview:notice.holds", { count: holds.length, number }),
      detail: reasons.join(" · "),
      link: { to: "/holds" },
    };
  }
}

export function* mailNotices(today: Day | null | undefined): Generator<Notice> {
  if (today?.stage === RunStage.WAITING) {
    yield {
      tone: "waiting",
      title: t("overview:notice.mailApproval"),
      detail: t("overview:notice.mailApprovalHint", { count: today.counts?.pending ?? 0 }),
      link: { to: "/mail/$date", params: { date: today.date } },
    };
  }
}

export function* targetNotices(targets: Targets | undefined): Generator<Notice> {
  for (const { name, measured, goal } of evaluateTargets(targets).filter(({ state }) => state === "missed")) {
    yield {
      tone: "warning",
      title: t("overview:notice.missed", { target: t(`overview:targets.${name}`) }),
      detail: t("overview:notice.missedHint", { measured, goal }),
      link: name === "success" ? { to: "/runs", search: { status: "failed" } } : { to: "/", hash: "targets" },
    };
  }
}
