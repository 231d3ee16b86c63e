import type { Subscription } from "@dakik/client/admin/v1/subscription";

/** The addresses, or the webhook's host. The rest of a chat's URL is its password, so only the form shows that. */
export function destinationsOf({ channel }: Subscription): string[] {
  if (channel.case === "webhook") {
    return URL.canParse(channel.value.url) ? [new URL(channel.value.url).host] : [];
  }

  return channel.value?.addresses ?? [];
}
