import { create } from "@bufbuild/protobuf";
import { AlertKind } from "@dakik/client/admin/v1/alert";
import { type Subscription, SubscriptionSchema, WebhookFormat } from "@dakik/client/admin/v1/subscription";
import { Language } from "@dakik/client/notification/v1/settings";
import { type Label, labelsText, parseLabels } from "../shared/labels";

export const channels = ["mail", "chat", "program"] as const;

/** A chat and a program are both webhooks, in different formats. */
export type Channel = (typeof channels)[number];

/** A subscription as its form has it. */
export interface SubscriptionDraft {
  name: string;
  channel: Channel;
  /** Separated by commas, semicolons or new lines. */
  addresses: string;
  url: string;
  language: "ENGLISH" | "TURKISH";
  /** The numbers of the kinds, so that one which this page does not know survives an edit. */
  kinds: string[];
  /** As `parseLabels` reads them. */
  deviceLabels: string;
}

export const fieldPaths = { subscription: "", "subscription.webhook": "", "subscription.mail": "" };

export function channelOf({ channel }: Subscription): Channel {
  if (channel.case === "mail") {
    return "mail";
  }

  return channel.value?.format === WebhookFormat.TEXT ? "chat" : "program";
}

export function kindValue(name: keyof typeof AlertKind): string {
  return String(AlertKind[name]);
}

/** A new subscription is by mail, if mail can be sent. */
export function blankSubscription(language: Language, mailAvailable: boolean): Subscription {
  return create(SubscriptionSchema, {
    language,
    channel: mailAvailable ? { case: "mail", value: {} } : { case: "webhook", value: { format: WebhookFormat.TEXT } },
  });
}

export function draftOf(subscription: Subscription): SubscriptionDraft {
  const { name, channel, language, kinds, deviceLabels } = subscription;

  return {
    name,
    channel: channelOf(subscription),
    addresses: channel.case === "mail" ? channel.value.addresses.join("\n") : "",
    url: channel.case === "webhook" ? channel.value.url : "",
    language: language === Language.TURKISH ? "TURKISH" : "ENGLISH",
    kinds: kinds.map(String),
    deviceLabels: labelsText(deviceLabels),
  };
}

export function subscriptionOf(draft: SubscriptionDraft, known: Label[], id: bigint): Subscription {
  const addresses = draft.addresses.split(/[,;\n]/).flatMap((address) => address.trim() || []);
  const format = draft.channel === "chat" ? WebhookFormat.TEXT : WebhookFormat.JSON;

  return create(SubscriptionSchema, {
    id,
    name: draft.name.trim(),
    channel:
      draft.channel === "mail"
        ? { case: "mail", value: { addresses } }
        : { case: "webhook", value: { url: draft.url.trim(), format } },
    language: Language[draft.language],
    kinds: draft.kinds.map(Number),
    deviceLabels: Object.fromEntries(parseLabels(draft.deviceLabels, known)),
  });
}
