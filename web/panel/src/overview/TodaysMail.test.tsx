import { create } from "@bufbuild/protobuf";
import { RecipientSchema, RecipientStatus } from "@dakik/client/notification/v1/recipient";
import { CancelReason, RunSchema, RunStage, RunStatus } from "@dakik/client/notification/v1/run";
import { MantineProvider } from "@mantine/core";
import i18next from "i18next";
import type { ComponentProps, ReactNode } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { initReactI18next } from "react-i18next";
import { expect, test, vi } from "vitest";
import { DaySummary } from "../mail/day/DaySummary";
import { Outcome } from "../mail/day/RecipientStatus";
import { en } from "../mail/en";
import { tr } from "../mail/tr";
import { en as overviewEn } from "./en";
import { TodaysMail } from "./TodaysMail";
import { tr as overviewTr } from "./tr";

vi.mock("../mail/useMailConfig", () => ({ useMailConfig: () => ({}) }));
vi.mock("../mail/day/useUpcoming", () => ({ useUpcoming: () => ({}) }));
vi.mock("../shared/links", () => ({ TextLink: () => null }));

await i18next.use(initReactI18next).init({
  resources: { en: { mail: en, overview: overviewEn }, tr: { mail: tr, overview: overviewTr } },
});

function textsOf(node: ReactNode): string[] {
  return renderToStaticMarkup(<MantineProvider>{node}</MantineProvider>)
    .replace(/<style.*?<\/style>/gs, "")
    .split(/<[^>]*>/)
    .filter(Boolean);
}

function shown(stage: RunStage, cancelReason: CancelReason) {
  const outcomeUnknown = stage === RunStage.UNKNOWN;
  const counts = { total: 2, pending: 2 };
  const run = create(RunSchema, {
    date: "2026-03-02",
    status: RunStatus.CANCELLED,
    stage,
    cancelReason,
    counts,
    outcomeUnknown,
  });
  const today = { data: run, error: null } as ComponentProps<typeof TodaysMail>["today"];

  return {
    day: textsOf(<DaySummary run={run} />)[0],
    person: textsOf(<Outcome run={run} person={create(RecipientSchema, { status: RecipientStatus.PENDING })} />),
    card: textsOf(<TodaysMail today={today} />).slice(1),
  };
}

test.each([
  ["en", "This day may have been mailed.", "May have been mailed"],
  ["tr", "Bu tarihin e-postaları gönderilmiş olabilir.", "Gönderilmiş olabilir"],
])("a day whose outcome is unknown may have been mailed, in %s", async (language, day, label) => {
  await i18next.changeLanguage(language);

  expect(shown(RunStage.UNKNOWN, CancelReason.WRITTEN_OFF)).toEqual({
    day,
    person: [label],
    card: [label, label, "2"],
  });
});

test.each([
  ["UNSPECIFIED", "Nobody approved it before the day ended."],
  ["NOT_APPROVED", "Nobody approved it before the day ended."],
  ["NOT_RUNNING", "Dakik was not running that day."],
  ["PREPARATION_FAILED", "The list could not be fetched, or the approvers could not be mailed."],
  ["SWITCHED_OFF", "The daily mail was switched off."],
  ["ZONE_CHANGED", "A change of time zone skipped the day."],
] as const)("a day that was lost as %s says why", async (reason, why) => {
  await i18next.changeLanguage("en");

  expect(shown(RunStage.MISSED, CancelReason[reason]).card.slice(0, 2)).toEqual(["Missed", why]);
});

test("any other cancelled day was not mailed", async () => {
  await i18next.changeLanguage("en");

  expect(shown(RunStage.CANCELLED, CancelReason.MANUAL)).toEqual({
    day: "This day was cancelled, so nobody is mailed.",
    person: ["Not mailed"],
    card: ["Cancelled", "Not yet sent", "2", "Sent", "0"],
  });
});
