import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorCause, ErrorReason } from "@dakik/client";
import { ErrorDetailSchema } from "@dakik/client/api/v1/error";
import i18next from "i18next";
import { expect, test } from "vitest";
import { explainError, explainViolation, fieldOf } from "./errors";
import { tr } from "./locales/errors.tr";

await i18next.init({ lng: "tr", resources: { tr: { errors: tr } }, interpolation: { escapeValue: false } });

test.each([
  ["required", "value is required", "Bu alan gerekli."],
  ["string.max_len", "must be at most 1024 characters", "En çok 1.024 karakter olabilir."],
  ["double.gt_lte", "must be greater than -0.5 and less than or equal to 50", "-0,5 üzerinde ve en çok 50 olmalı."],
  ["duration.gte", "must be greater than or equal to 0.1s", "En az 100 msn olmalı."],
  ["string.pattern", "does not match regex pattern `^[a-z0-9]*$`", "Şu kalıba uymalı: ^[a-z0-9]*$"],
  [
    "string.pattern",
    'must not contain " "; use only the letters A to Z and a to z, digits, and _ . -',
    '" " kullanılamaz. Yalnızca Türkçe karakter olmayan harfler, rakamlar ve şunlar kullanılabilir: _ . -',
  ],
  [
    "string.pattern",
    'must not contain "#"; use no spaces, no invisible characters, and none of / + #',
    '"#" kullanılamaz. Boşluk, görünmeyen karakterler ve şunlar olmamalı: / + #',
  ],
  ["tank.level", "is too low", "Bu değer kabul edilmedi. (is too low)"],
])("the rule %s is explained with its limits", (rule, message, expected) => {
  expect(explainViolation(ErrorReason.INVALID_FIELD, { rule, message })).toBe(expected);
});

test("the server's English is left out where the reason says it all", () => {
  const violation = { rule: "", message: "the API key is unknown" };

  expect(explainViolation(ErrorReason.KEY_INVALID, violation)).toBe("Anahtar tanınmıyor ya da iptal edilmiş.");
});

test("a database that is not served is explained with the server's cause", () => {
  const detail = { desc: ErrorDetailSchema, value: { reason: ErrorReason.DATABASE_UNAVAILABLE } };
  const error = new ConnectError("it is being written off", Code.Unavailable, undefined, [detail]);

  expect(explainError(error)).toBe(`${tr.reason.DATABASE_UNAVAILABLE} (it is being written off)`);
});

test.each([
  [ErrorCause.UNKNOWN_PLACEHOLDER, /^12. satır: {{.Ad}} diye bir yer tutucu yok/],
  [ErrorCause.UNSPECIFIED, tr.reason.INVALID_TEMPLATE],
  [999, tr.reason.INVALID_TEMPLATE],
])("the cause %i is explained with its arguments, if it is known", (cause, expected) => {
  const value = { reason: ErrorReason.INVALID_TEMPLATE, cause, arguments: { line: "12", text: "{{.Ad}}" } };
  const error = new ConnectError("refused", Code.InvalidArgument, undefined, [{ desc: ErrorDetailSchema, value }]);

  expect(explainError(error)).toMatch(expected);
});

test.each([
  ["job.device_id", "deviceId"],
  ["job.retry_delays[1]", "retryDelays"],
  ["job.command_payload.duration_sec", "payload.duration_sec"],
  ["job.steps[0].name", "steps.0.name"],
  ['job.labels["zone"]', "labels"],
  ["job.command_payload.valve", undefined],
  ["job.command_payload", undefined],
  ["job", undefined],
  ["jobs[0].device_id", undefined],
  ["", undefined],
])("the path %j belongs to the field %j", (path, expected) => {
  const values = {
    deviceId: "",
    retryDelays: ["1s", "x"],
    payload: { duration_sec: 0 },
    steps: [{ name: "" }],
    labels: [],
  };

  expect(fieldOf(path, values, { job: "", "job.command_payload": "payload" })).toBe(expected);
});
