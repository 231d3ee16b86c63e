import type { Timestamp } from "@bufbuild/protobuf/wkt";
import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import type { Broker } from "@dakik/client/admin/v1/broker";
import { RunStatus as DayStatus } from "@dakik/client/notification/v1/run";
import { Awaited } from "@dakik/client/workflow/v1/execution";
import type { LinkOptions } from "@tanstack/react-router";
import { t } from "i18next";
import { formatNumber } from "../shared/format";
import type { Search } from "../shared/search";
import type { Readings } from "./readings";
import { judge } from "./targets";

/** One thing that needs attention. */
export interface Concern {
  tone: "bad" | "warning" | "waiting";
  title: string;
  detail?: string;
  /** Where it is dealt with, if the panel has such a place. */
  link?: LinkOptions;
  /** The first few of what it counts. */
  examples?: { label: string; link: LinkOptions }[];
}

const order: Concern["tone"][] = ["bad", "waiting", "warning"];
const mostExamples = 4;

const failedRuns: LinkOptions = listOf("/runs", { status: "failed" });

/** Lists what needs attention, faults first. */
export function findConcerns(status: GetStatusResponse, readings: Readings, mayReadMail: boolean): Concern[] {
  return [
    ...aboutService(status),
    ...aboutRuns(status, readings),
    ...aboutHolds(readings),
    ...aboutExecutions(readings, status.targets?.since),
    ...aboutMail(status, readings, mayReadMail),
  ].sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}

function* aboutService({ leader, brokers, targets }: GetStatusResponse): Generator<Concern> {
  if (!leader) {
    yield {
      tone: "bad",
      title: t("overview:concern.noLeader"),
      detail: t("overview:concern.noLeaderHint"),
      link: { to: "/", hash: "leader" },
    };
  }

  for (const broker of brokers) {
    for (const direction of ["publishing", "consuming"] as const) {
      if (broker[direction]?.up === false) {
        yield {
          tone: "bad",
          title: t(`overview:concern.${direction}`, { broker: brokerName(broker) }),
          detail: broker[direction].error,
          link: { to: "/", hash: "brokers" },
        };
      }
    }
  }

  for (const { name, measured, goal } of judge(targets).filter(({ state }) => state === "missed")) {
    yield {
      tone: "bad",
      title: t("overview:concern.missed", { target: t(`overview:targets.${name}`) }),
      detail: t("overview:concern.missedHint", { measured, goal }),
      link: name === "success" ? failedRuns : { to: "/", hash: "targets" },
    };
  }
}

function* aboutRuns({ targets }: GetStatusResponse, readings: Readings): Generator<Concern> {
  const { runs = [], nextPageToken } = readings.unknownRuns.data ?? {};
  const unknown = runs.filter((run) => isSince(run.updatedAt, targets?.since));

  if (unknown.length > 0) {
    yield {
      tone: "bad",
      title: t(
        "overview:concern.unknownRuns",
        counted(unknown.length, unknown.length === runs.length && nextPageToken),
      ),
      detail: t("overview:concern.unknownRunsHint"),
      link: listOf("/runs", { status: "unknown" }),
      examples: unknown.slice(0, mostExamples).map(({ id, deviceId }) => ({
        label: `${deviceId} #${id}`,
        link: { to: "/runs/$id", params: { id: String(id) } },
      })),
    };
  }

  if (targets?.runsFaulted) {
    yield { tone: "warning", title: t("overview:concern.failedRuns", counted(targets.runsFaulted)), link: failedRuns };
  }
}

function* aboutHolds(readings: Readings): Generator<Concern> {
  const { holds = [], nextPageToken } = readings.holds.data ?? {};
  const all = holds.find((hold) => hold.all);
  const reasons = holds.slice(0, mostExamples).map(({ reason }) => reason);

  if (all) {
    yield { tone: "bad", title: t("overview:concern.allHeld"), detail: all.reason, link: { to: "/holds" } };
  } else if (holds.length > 0) {
    yield {
      tone: "warning",
      title: t("overview:concern.holds", counted(holds.length, nextPageToken)),
      detail: reasons.join(" · "),
      link: { to: "/holds" },
    };
  }
}

function* aboutExecutions({ stuck, held, failed, running }: Readings, since?: Timestamp): Generator<Concern> {
  const kinds = [
    { name: "stuck", tone: "bad", status: "COMPENSATION_FAILED", page: stuck.data },
    { name: "held", tone: "bad", status: "HELD", page: held.data },
    { name: "failed", tone: "warning", status: "FAILED", page: failed.data },
    { name: "awaiting", tone: "waiting", status: "RUNNING", page: running.data },
  ] as const;

  for (const { name, tone, status, page } of kinds) {
    const { executions = [], nextPageToken } = page ?? {};
    const recent = executions.filter(({ endedAt }) => !endedAt || isSince(endedAt, since));
    const found = recent.filter(({ awaiting }) => name !== "awaiting" || awaiting === Awaited.SIGNAL);

    if (found.length > 0) {
      yield {
        tone,
        title: t(
          `overview:concern.${name}`,
          counted(found.length, recent.length === executions.length && nextPageToken),
        ),
        link: listOf("/executions", { status }),
        examples: found.slice(0, mostExamples).map(({ id, workflow }) => ({
          label: `${workflow} #${id}`,
          link: { to: "/executions/$id", params: { id: String(id) } },
        })),
      };
    }
  }
}

function* aboutMail(status: GetStatusResponse, { today }: Readings, mayRead: boolean): Generator<Concern> {
  for (const { duty, lastError } of status.failingDuties) {
    const link: LinkOptions | undefined = mayRead ? { to: "/mail" } : undefined;

    yield { tone: "bad", title: t("overview:concern.duty", { duty }), detail: lastError, link };
  }

  if (!today.data) {
    return;
  }

  const { date, counts } = today.data;
  const link: LinkOptions = { to: "/mail/$date", params: { date } };

  if (today.data.status === DayStatus.PENDING_APPROVAL) {
    const detail = t("overview:concern.mailApprovalHint", { count: counts?.pending ?? 0 });

    yield { tone: "waiting", title: t("overview:concern.mailApproval"), detail, link };
  }

  if (counts?.unknown) {
    const title = t("overview:concern.mailUnknown", counted(counts.unknown));

    yield { tone: "warning", title, detail: t("overview:concern.mailUnknownHint"), link };
  }
}

export function brokerName({ name }: Broker): string {
  return { kafka: "Kafka", mqtt: "MQTT" }[name] ?? name;
}

function listOf(to: "/runs" | "/executions", search: Search<string>): LinkOptions {
  return { to, search };
}

/** A count for a sentence. With a page left unread, it is only the least that there are. */
function counted(count: number | bigint, unread?: string | false): { count: number; number: string } {
  return { count: Number(count), number: formatNumber(count) + (unread ? "+" : "") };
}

function isSince(time: Timestamp | undefined, since: Timestamp | undefined): boolean {
  return (time?.seconds ?? 0n) >= (since?.seconds ?? 0n);
}
