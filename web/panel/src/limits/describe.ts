import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Limit } from "@dakik/client/automation/v1/limit";
import { t } from "i18next";
import { commandName } from "../commands/types";
import { formatDuration } from "../shared/format";
import { labelText, sortedLabels } from "../shared/labels";
import { groupingOf } from "./draft";

/** As in "For each well: at most 2 on at once. Only devices with farm=north." */
export function describeLimit(limit: Limit): string {
  const labels = sortedLabels(limit.labels).map(labelText).join(", ");

  return [
    t(`limits:describe.${groupingOf(limit)}`, { key: limit.groupBy, rule: describeRule(limit) }),
    limit.commandType && t("limits:describe.command", { command: commandName(limit.commandType) }),
    labels && t("limits:describe.labels", { labels }),
  ]
    .filter(Boolean)
    .join(" ");
}

function describeRule({ maxActive, minStartGap }: Limit): string {
  const gapMs = minStartGap ? durationMs(minStartGap) : 0;
  const most = t("limits:describe.most", { count: maxActive });
  const gap = t("limits:describe.gap", { gap: formatDuration(gapMs) });

  if (maxActive === 0) {
    return gap;
  }

  return gapMs > 0 ? t("limits:describe.both", { most, gap }) : most;
}
