import { ErrorReason } from "@dakik/client";
import { t } from "i18next";
import type { en } from "./locales/refusals.en";

export type RefusalName = keyof typeof en;

/**
 * A reason does not tell these apart, so they are known by a piece of the server's message, as its source has it.
 * The first that fits is taken, and what stands for its verbs is `first`, `second` and `third` in the translation.
 */
export const refusals: Partial<Record<keyof typeof ErrorReason, Partial<Record<RefusalName, string>>>> = {
  INVALID_ADDRESS: {
    noAt: "has no @",
    severalAddresses: "has more than one @",
    notAscii: "has a letter before the @ that is not ASCII",
    dotlessI: "has a dotless ı in its domain",
    badDomain: "has no valid domain after the @",
    testBlocked: "is on the blocklist",
    testOutside: "is neither an approver nor in an allowed domain",
  },
  INVALID_TEMPLATE: {
    notAllowed: "line %d: %.40s is not allowed;",
    syntax: "a template may hold",
    markup: "is HTML or RTF",
    saysNothing: "says nothing to somebody",
    oneLine: "must be one line",
    noImage: "no image is named %s;",
    remoteImage: "the image %s would not be inside the mail",
    imageWidth: "the image %s has %s; give a width of 1 to %d pixels",
    imagesTooLarge: "shows %d KiB of images, and a greeting may show at most %d KiB",
    brokenLink: "is not a whole link or image",
    linkScheme: "the link to %s must start with",
    linkField: "the link to %s lets a person's field choose the site",
  },
  INVALID_IMAGE: {
    notAnImage: "the file is not a PNG, JPEG or GIF image",
    imageDamaged: "the image is damaged",
    imagePixels: "the image has %d × %d pixels, and a side may have at most %d;",
  },
  INVALID_FIELD: {
    tooManyImages: "there can be at most %d images",
    tooManyApprovers: "there can be at most %d approvers",
    notATime: "is not a time of day",
    notADomain: "%q is not one domain",
    notADate: "%q is not a date written",
    notAZone: "%q is not a known time zone",
    tooFarAhead: "is more than %d days ahead",
    empty: "must not be empty",
  },
  ALREADY_EXISTS: {
    blockedAlready: "is already on the blocklist",
    approverAlready: "is already an approver",
    erased: "has been erased",
    preparedAlready: "already has a record",
  },
  PREREQUISITE_MISSING: {
    lastApprover: "the last approver",
    eraseSelf: "nobody can erase themselves",
    eraseReplyTo: "replies to the greeting go to this address",
    eraseInGreeting: "the greeting has this address in its text",
    eraseLastPerson: "the only person on the roster",
    onlyRoster: "its only staff source",
  },
  ALREADY_DECIDED: {
    mayHaveGone: "may have been mailed",
    approvedAlready: "has already been approved",
  },
  DAY_PASSED: {
    peopleDeleted: "have been deleted",
    tooLateToInclude: "so nobody can be put back",
  },
  RECIPIENT_STATE: {
    notPending: "only a pending one can be excluded",
    notFailed: "only a rejected or unknown mail can be sent again",
    notCorrectable: "a name can be corrected only while",
    notExcluded: ", not excluded",
    notIncludable: "only somebody who was blocked, removed or left out",
    offRoster: "the roster does not have them on that day",
    outsideDomains: "is outside the allowed domains",
    addressTaken: "has the same address",
    dryRunDay: "was prepared in a dry run",
    recipientBlocked: "is on the blocklist",
    recipientErased: "has been erased",
  },
};

/** What to do about a refusal that is known by its message, in the user's language. */
export function explainRefusal(reason: ErrorReason, message: string): string | undefined {
  for (const [name, format] of Object.entries(refusals[ErrorReason[reason] as keyof typeof ErrorReason] ?? {})) {
    const pattern = format.split(/%[.\d]*[dqs]/).map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    const [found, first, second, third] = message.match(new RegExp(pattern.join("(.+?)"), "s")) ?? [];

    if (found) {
      return t(`errors:refusal.${name as RefusalName}`, { first, second, third });
    }
  }

  return undefined;
}
