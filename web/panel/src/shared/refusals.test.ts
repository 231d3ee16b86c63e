import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ErrorReason } from "@dakik/client";
import i18next from "i18next";
import { expect, test } from "vitest";
import { tr } from "./locales/errors.tr";
import { explainRefusal, refusals } from "./refusals";

await i18next.init({ lng: "tr", resources: { tr: { errors: tr } }, interpolation: { escapeValue: false } });

const { INVALID_ADDRESS, INVALID_IMAGE, INVALID_TEMPLATE, RECIPIENT_STATE } = ErrorReason;

test("the server still words each refusal as the panel expects", () => {
  const source = ["notification", "mail", "schedule"]
    .map((name) => join(import.meta.dirname, "../../../../internal", name))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((path) => /(?<!_test)\.go$/.test(path))
    .map((path) => readFileSync(path, "utf8"))
    .join("");

  const formats = Object.values(refusals).flatMap((group) => Object.values(group));

  expect(formats.filter((format) => !source.includes(format))).toEqual([]);
});

test.each([
  [
    INVALID_TEMPLATE,
    "line 12: {{.Ad}} is not allowed; a template may hold …",
    /^12. satır: {{.Ad}} diye bir yer tutucu yok/,
  ],
  [INVALID_TEMPLATE, "line 1: unclosed action; a template may hold …", /kapatılmamış/],
  [
    INVALID_IMAGE,
    "the image has 9000 × 20 pixels, and a side may have at most 4096; …",
    /9000 × 20 piksel.*en çok 4096 /,
  ],
  [INVALID_ADDRESS, "a@example.org is on the blocklist", /Başka bir adres kullanın/],
  [RECIPIENT_STATE, "recipient 7 is on the blocklist", /Önce engeli kaldırın/],
  [RECIPIENT_STATE, "recipient 7 cannot be put back: the address is on the blocklist; unblock it first", /Önce engeli/],
  [
    RECIPIENT_STATE,
    "recipient 7 cannot be put back: the roster does not have them on that day; …",
    /doğru personel listesini/,
  ],
])("the refusal %i, %j, is told in Turkish", (reason, message, expected) => {
  expect(explainRefusal(reason, message)).toMatch(expected);
});

test("a message is not taken for one of another reason", () => {
  expect(explainRefusal(ErrorReason.INVALID_PAYLOAD, "must not be empty")).toBeUndefined();
});
