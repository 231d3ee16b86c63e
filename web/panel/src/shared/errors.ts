import { ConnectError } from "@connectrpc/connect";
import { causeOf, ErrorCause, ErrorReason, type FieldViolation, reasonOf, violationsOf } from "@dakik/client";
import { t } from "i18next";
import { formatDuration, formatNumber } from "./format";
import { en } from "./locales/errors.en";

type Rule = keyof typeof en.rule;

// The reasons for which the server's English says more than the translation can.
const detailed = [
  ErrorReason.MALFORMED_REQUEST,
  ErrorReason.INVALID_FIELD,
  ErrorReason.INVALID_SCHEDULE,
  ErrorReason.INVALID_PAYLOAD,
  ErrorReason.INVALID_SCHEMA,
  ErrorReason.SCHEMA_BREAKS_JOB,
  ErrorReason.HOLD_COVERS_NOTHING,
  ErrorReason.ADDRESS_IN_USE,
  ErrorReason.OUT_OF_SCOPE,
  ErrorReason.INVALID_TEMPLATE,
  ErrorReason.INVALID_IMAGE,
  ErrorReason.STAFF_UNAVAILABLE,
  ErrorReason.MAIL_NOT_ACCEPTED,
  ErrorReason.MAIL_OUTCOME_UNKNOWN,
  ErrorReason.INVALID_WORKFLOW,
  ErrorReason.WORKFLOW_IN_USE,
  ErrorReason.EXECUTION_STATE,
  ErrorReason.EXECUTION_LIMIT,
];

// The daily mail's readers are not programmers, and are spared the names of a request's fields.
const withoutFields = [
  ErrorReason.INVALID_ADDRESS,
  ErrorReason.INVALID_TEMPLATE,
  ErrorReason.INVALID_IMAGE,
  ErrorReason.TIMES_OUT_OF_ORDER,
  ErrorReason.DAY_PASSED,
];

// How the server words the patterns of its own contract. Those of a command type are shown as their author wrote them.
const refusedCharacter = /^must not contain (".+"); use (only|no) .* and (?:none of )?(.+)$/;

/** A reason in the user's language. */
export function explainReason(reason: ErrorReason): string {
  // A server that is newer than this page may have reasons that it lacks.
  const name = (ErrorReason[reason] ?? "INTERNAL") as keyof typeof ErrorReason;

  return t(`errors:reason.${name}`);
}

/** Why a call failed, in the user's language. */
export function explainError(error: unknown): string {
  const reason = reasonOf(error);

  // Only the server's English tells an outage from a standby, a review or a write-off.
  if (reason === ErrorReason.DATABASE_UNAVAILABLE) {
    return `${explainReason(reason)} (${ConnectError.from(error).rawMessage})`;
  }

  return explainCause(error) ?? explainReason(reason);
}

/** What to do about a refusal, in the user's language, if the server gives a cause that this page knows. */
export function explainCause(error: unknown): string | undefined {
  const { cause, arguments: replace } = causeOf(error);
  const name = ErrorCause[cause];

  return Object.hasOwn(en.cause, name) ? t(`errors:cause.${name as keyof typeof en.cause}`, { replace }) : undefined;
}

/** The violations that are worth listing below `explainError`. */
export function violationsToList(error: unknown): FieldViolation[] {
  return explainCause(error) || withoutFields.includes(reasonOf(error)) ? [] : violationsOf(error);
}

/** What only the server's English says, such as the job that a schema would break. */
export function detailOf(error: unknown): string | undefined {
  if (!detailed.includes(reasonOf(error)) || explainCause(error) || violationsToList(error).length > 0) {
    return undefined;
  }

  return violationsOf(error)[0]?.message ?? ConnectError.from(error).rawMessage;
}

/** What is wrong with a field, in the user's language. A check that has no translation keeps the server's message. */
export function explainViolation(reason: ErrorReason, violation: Pick<FieldViolation, "rule" | "message">): string {
  // A rule reads the same for every type: `int32.gte_lte` and `duration.gte_lte` are both `gte_lte`.
  const rule = violation.rule.replace(/^.*\./, "");

  if (!Object.hasOwn(en.rule, rule)) {
    const summary = reason === ErrorReason.INVALID_FIELD ? t("errors:invalid") : explainReason(reason);

    return detailed.includes(reason) ? `${summary} (${violation.message})` : summary;
  }

  const [, char, advice = "", symbols] = violation.message.match(refusedCharacter) ?? [];

  if (rule === "pattern" && char) {
    return t(advice === "only" ? "errors:characters.only" : "errors:characters.none", { char, symbols });
  }

  // A violation has its limits nowhere but in its message.
  const [first, second] = (violation.message.match(/-?\d+(\.\d+)?(e[+-]?\d+)?/g) ?? []).map((limit) =>
    violation.rule.startsWith("duration.") ? formatDuration(Number(limit) * 1000) : formatLimit(Number(limit)),
  );

  const pattern = violation.message.match(/`(.*)`/)?.[1];

  return t(`errors:rule.${rule as Rule}`, { first, second, pattern });
}

function formatLimit(limit: number): string {
  return formatNumber(limit, { maximumFractionDigits: 20 });
}

/**
 * Finds the form's field for a violation's path: `job.retry_delays[1]` is `retryDelays` in a form of the job.
 * `fieldPaths` maps the request's paths to the form's, where they differ by more than case: `{ job: "" }`.
 */
export function fieldOf(path: string, values: unknown, fieldPaths: Record<string, string> = {}): string | undefined {
  const [from = "", to = ""] =
    Object.entries(fieldPaths)
      .filter(([prefix]) => path.startsWith(prefix) && /^($|[.[])/.test(path.slice(prefix.length)))
      .sort(([one], [other]) => other.length - one.length)[0] ?? [];

  const found: string[] = [];
  let value = values;

  for (const step of `${to}.${path.slice(from.length)}`.match(/[^.[\]"]+/g) ?? []) {
    if (isOneInput(value)) {
      break;
    }

    const group = value as Record<string, unknown>;
    const key = [step, step.replace(/_(.)/g, (_, char: string) => char.toUpperCase())].find((name) => name in group);

    if (key === undefined) {
      return undefined;
    }

    found.push(key);
    value = group[key];
  }

  return isOneInput(value) ? found.join(".") : undefined;
}

// A list of plain values is one input, such as a group of checkboxes.
function isOneInput(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isOneInput) : typeof value !== "object" || value === null;
}
