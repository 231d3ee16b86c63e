import type { BrowserContext } from "@playwright/test";

/** Collects what no page may do: log an error, throw, break the content security policy, or call another host. */
export async function watch(context: BrowserContext): Promise<string[]> {
  const faults: string[] = [];

  context.on("weberror", (error) => faults.push(`uncaught: ${error.error().stack}`));

  context.on("console", (message) => {
    // Chromium logs each call that is refused or cut off, which tests bring about on purpose. A 500 never is.
    const refusal =
      message.location().url.includes("/dakik.") && /^Failed to load resource(?!.* 500 )/.test(message.text());

    if (message.type() === "error" && !refusal) {
      faults.push(`console: ${message.text()} (${message.location().url})`);
    }
  });

  await context.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective, event.blockedURI));
  });

  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => {
      faults.push(`another host: ${route.request().url()}`);

      return route.abort();
    },
  );

  return faults;
}
