import { BodyFormat, type Readiness, type Settings } from "@dakik/client/notification/v1/settings";

export const formats = ["PLAIN", "MARKDOWN"] as const;

/** The greeting, as its inputs hold it. */
export type Greeting = Pick<Settings, "subjectTemplate" | "bodyTemplate" | "senderName" | "replyTo"> & {
  bodyFormat: (typeof formats)[number];
};

/** The same, as the settings and a draft hold it. */
export type GreetingFields = Pick<Settings, keyof Greeting>;

export function greetingOf({ subjectTemplate, bodyTemplate, bodyFormat, senderName, replyTo }: Settings): Greeting {
  return {
    subjectTemplate,
    bodyTemplate,
    bodyFormat: bodyFormat === BodyFormat.MARKDOWN ? "MARKDOWN" : "PLAIN",
    senderName,
    replyTo,
  };
}

export function fieldsOf(greeting: Greeting): GreetingFields {
  return { ...greeting, bodyFormat: BodyFormat[greeting.bodyFormat] };
}

/** An empty template means the built-in one, which is shown so that it can be edited. */
export function orBuiltIn(greeting: Greeting, readiness: Readiness): Greeting {
  return {
    ...greeting,
    subjectTemplate: greeting.subjectTemplate || readiness.builtInSubjectTemplate,
    bodyTemplate: greeting.bodyTemplate || readiness.builtInBodyTemplate,
  };
}
