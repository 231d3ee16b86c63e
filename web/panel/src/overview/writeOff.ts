import type { DescMethod } from "@bufbuild/protobuf";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import type { WriteOff } from "@dakik/client/admin/v1/database";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import type { LinkOptions } from "@tanstack/react-router";
import { t } from "i18next";

/** One thing that a person has to do after a write-off. */
export interface WriteOffStep {
  name: "redo" | "devices" | "hold" | "workflows" | "mail" | "executions";
  /** Where it is done, less the pages that the person may not open. */
  places: { label: string; link: LinkOptions }[];
}

/** The steps that are left, in order. The server cannot know whether the first is done, so it always shows. */
export function stepsLeft(
  { holdId, pausedWorkflows, mailSwitchedOff }: WriteOff,
  can: (method: DescMethod) => boolean,
): WriteOffStep[] {
  const redo: WriteOffStep = { name: "redo", places: [{ label: t("holds:title"), link: { to: "/holds" } }] };
  const steps = [redo];

  if (can(AdminService.method.revokeApiKey)) {
    redo.places.push({ label: t("keys:title"), link: { to: "/keys" } });
  }

  if (holdId > 0n) {
    const id = String(holdId);
    const link = { to: "/holds/$id", params: { id } } as const;

    steps.push(
      { name: "devices", places: [{ label: t("overview:writeOff.unconfirmed"), link }] },
      { name: "hold", places: [{ label: t("holdNumbered", { id }), link }] },
    );
  }

  if (pausedWorkflows.length > 0) {
    steps.push({
      name: "workflows",
      places: pausedWorkflows.map((name) => ({ label: name, link: { to: "/workflows/$name", params: { name } } })),
    });
  }

  if (mailSwitchedOff) {
    const settings = { label: t("overview:writeOff.mailSettings"), link: { to: "/mail/settings" } } as const;

    steps.push({ name: "mail", places: can(NotificationService.method.updateSettings) ? [settings] : [] });
  }

  steps.push({
    name: "executions",
    places: (["HELD", "COMPENSATION_FAILED"] as const).map((status) => ({
      label: t(`executions:status.${status}`),
      link: { to: "/executions", search: { status } },
    })),
  });

  return steps;
}
