import type { Timestamp } from "@bufbuild/protobuf/wkt";
import type { GetStatusResponse } from "@dakik/client/admin/v1/admin_service";
import type { Broker } from "@dakik/client/admin/v1/broker";
import { RunStage } from "@dakik/client/notification/v1/run";
import { Awaited } from "@dakik/client/workflow/v1/execution";
import type { LinkOptions } from "@tanstack/react-router";
import { t } from "i18next";
import { unconfirmedCount } from "../holds/progress";
import { isScoped } from "../shared/access";
import { formatNumber } from "../shared/format";
import type { Search } from "../shared/search";
import { databaseAlerts } from "./databaseAlerts";
import type { OverviewAlert } from "./overviewAlert";
import { evaluateTargets } from "./targets";
import type { OverviewQueries } from "./useOverviewQueries";

const order: OverviewAlert["tone"][] = ["bad", "waiting", "warning"];
const maxExamples = 4;

const failedRuns: LinkOptions = listOf("/runs", { status: "failed" });

/** Lists what needs attention, the most severe first. */
export function findAlerts(status: GetStatusResponse, queries: OverviewQueries, canReadMail: boolean): OverviewAlert[] {
  return [
    ...serviceAlerts(status),
    ...holdAlerts(queries),
    ...runAlerts(status, queries),
    ...executionAlerts(queries, status.targets?.since),
    ...mailAlerts(status, queries, canReadMail),
  ].sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}

export function* serviceAlerts(status: GetStatusResponse): Generator<OverviewAlert> {
  const { leader, brokers, targets } = status;

  yield* databaseAlerts(status);

  if (!leader) {
    yield {
      tone: "bad",
      title: t("overview:alert.noLeader"),
      detail: t("overview:alert.noLeaderHint"),
      link: { to: "/", hash: "leader" },
    };
  }

  for (const broker of brokers) {
    for (const direction of ["publishing", "consuming"] as const) {
      if (broker[direction]?.up === false) {
        yield {
          tone: "bad",
          title: t(`overview:alert.${direction}`, { broker: brokerName(broker) }),
          detail: broker[direction].error,
          link: { to: "/", hash: "brokers" },
        };
      }

      if (broker[direction]?.warning) {
        yield {
          tone: "warning",
          title: t(`overview:alert.${direction}Warning`, { broker: brokerName(broker) }),
          detail: broker[direction].warning,
          link: { to: "/", hash: "brokers" },
        };
      }
    }
  }

  for (const { name, measured, goal } of evaluateTargets(targets).filter(({ state }) => state === "missed")) {
    yield {
      tone: "bad",
      title: t("overview:alert.missed", { target: t(`overview:targets.${name}`) }),
      detail: t("overview:alert.missedHint", { measured, goal }),
      link: name === "success" ? failedRuns : { to: "/", hash: "targets" },
    };
  }
}

function* runAlerts({ targets }: GetStatusResponse, queries: OverviewQueries): Generator<OverviewAlert> {
  const { runs = [], nextPageToken } = queries.unknownRuns.data ?? {};
  const unknown = runs.filter((run) => isSince(run.updatedAt, targets?.since));

  if (unknown.length > 0) {
    yield {
      tone: "bad",
      title: t(
        "overview:alert.unknownRuns",
        countParams(unknown.length, unknown.length === runs.length && nextPageToken),
      ),
      detail: t("overview:alert.unknownRunsHint"),
      link: listOf("/runs", { status: "unknown" }),
      examples: unknown.slice(0, maxExamples).map(({ id, deviceId }) => ({
        label: `${deviceId} #${id}`,
        link: { to: "/runs/$id", params: { id: String(id) } },
      })),
    };
  }

  if (targets?.runsFaulted) {
    yield {
      tone: "warning",
      title: t("overview:alert.failedRuns", countParams(targets.runsFaulted)),
      link: failedRuns,
    };
  }
}

function* holdAlerts(queries: OverviewQueries): Generator<OverviewAlert> {
  const { holds = [], progress = {}, nextPageToken } = queries.holds.data ?? {};
  const all = holds.find((hold) => hold.all && !isScoped(hold));
  const reasons = holds.slice(0, maxExamples).map(({ reason }) => reason);

  for (const { id, reason } of holds) {
    const count = unconfirmedCount(progress[String(id)]);

    if (count > 0) {
      yield {
        tone: "bad",
        title: t("overview:alert.unconfirmed", { ...countParams(count), id: String(id) }),
        detail: reason,
        link: { to: "/holds/$id", params: { id: String(id) } },
      };
    }
  }

  if (all) {
    yield { tone: "bad", title: t("overview:alert.allHeld"), detail: all.reason, link: { to: "/holds" } };
  } else if (holds.length > 0) {
    yield {
      tone: "warning",
      title: t("overview:alert.holds", countParams(holds.length, nextPageToken)),
      detail: reasons.join(" · "),
      link: { to: "/holds" },
    };
  }
}

function* executionAlerts(
  { stuck, held, failed, running }: OverviewQueries,
  since?: Timestamp,
): Generator<OverviewAlert> {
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
          `overview:alert.${name}`,
          countParams(found.length, recent.length === executions.length && nextPageToken),
        ),
        link: listOf("/executions", { status }),
        examples: found.slice(0, maxExamples).map(({ id, workflow }) => ({
          label: `${workflow} #${id}`,
          link: { to: "/executions/$id", params: { id: String(id) } },
        })),
      };
    }
  }
}

function* mailAlerts(
  status: GetStatusResponse,
  { today }: OverviewQueries,
  canRead: boolean,
): Generator<OverviewAlert> {
  for (const { duty, lastError } of status.failingDuties) {
    const link: LinkOptions | undefined = canRead ? { to: "/mail" } : undefined;

    yield { tone: "bad", title: t("overview:alert.duty", { duty }), detail: lastError, link };
  }

  if (!today.data) {
    return;
  }

  const { date, counts } = today.data;
  const link: LinkOptions = { to: "/mail/$date", params: { date } };

  if (today.data.stage === RunStage.WAITING) {
    const detail = t("overview:alert.mailApprovalHint", { count: counts?.pending ?? 0 });

    yield { tone: "waiting", title: t("overview:alert.mailApproval"), detail, link };
  }

  if (counts?.unknown) {
    const title = t("overview:alert.mailUnknown", countParams(counts.unknown));

    yield { tone: "warning", title, detail: t("overview:alert.mailUnknownHint"), link };
  }
}

export function brokerName({ name }: Broker): string {
  return { kafka: "Kafka", mqtt: "MQTT" }[name] ?? name;
}

export function listOf(to: "/runs" | "/executions", search: Search<string>): LinkOptions {
  return { to, search };
}

/** A count for a sentence. With a page left unread, it is only the least that there are. */
function countParams(count: number | bigint, unread?: string | false): { count: number; number: string } {
  return { count: Number(count), number: formatNumber(count) + (unread ? "+" : "") };
}

function isSince(time: Timestamp | undefined, since: Timestamp | undefined): boolean {
  return (time?.seconds ?? 0n) >= (since?.seconds ?? 0n);
}
