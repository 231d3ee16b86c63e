import type { AnchorProps } from "@mantine/core";
import { t } from "i18next";
import type { ReactNode } from "react";
import { TextLink } from "./links";

export function jobName({ id, name }: { id: bigint; name?: string }): string {
  return name?.trim() || t("jobNumbered", { id: String(id) });
}

export function JobLink({ job }: { job: { id: bigint; name?: string } }): ReactNode {
  return (
    <TextLink to="/jobs/$id" params={{ id: String(job.id) }}>
      {jobName(job)}
    </TextLink>
  );
}

export function DeviceLink({ id }: { id: string }): ReactNode {
  return (
    <TextLink to="/devices/$id" params={{ id }} style={{ whiteSpace: "nowrap" }}>
      {id}
    </TextLink>
  );
}

/** Says "Hold 12", unless it is given other words. */
export function HoldLink({ id, children, ...look }: { id: bigint; children?: ReactNode } & AnchorProps): ReactNode {
  return (
    <TextLink to="/holds/$id" params={{ id: String(id) }} {...look}>
      {children ?? t("holdNumbered", { id: String(id) })}
    </TextLink>
  );
}
