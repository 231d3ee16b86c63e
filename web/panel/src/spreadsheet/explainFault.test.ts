import { create } from "@bufbuild/protobuf";
import { TableFaultCause, TableFaultSchema, TableReportSchema } from "@dakik/client/api/v1/table";
import i18next from "i18next";
import { expect, test } from "vitest";
import { tr as errors } from "../shared/locales/errors.tr";
import { explainFault } from "./explainFault";
import { tr as faults } from "./faults.tr";

await i18next.init({ lng: "tr", resources: { tr: { faults, errors } }, interpolation: { escapeValue: false } });

const { DAMAGED, INVALID_VALUE, NOT_A_TABLE, TOO_MANY_ROWS, UNKNOWN_SHEET } = TableFaultCause;
const report = create(TableReportSchema, { headers: [{ letter: "A", text: "Komut", column: "command_type" }] });
const unknownType = { reason: "ERROR_REASON_UNKNOWN_COMMAND_TYPE" };

test.each([
  [TOO_MANY_ROWS, "", { limit: "200000" }, "Dosya 200.000 satır sınırını aşıyor."],
  [DAMAGED, "", {}, "Çalışma kitabı bozuk ya da eksik."],
  [DAMAGED, "", { problem: "missing_part", part: "xl/a.xml" }, "Çalışma kitabının xl/a.xml bölümü eksik."],
  [NOT_A_TABLE, "", { kind: "word" }, "Dosya CSV ya da .xlsx değil: Word belgesi."],
  [UNKNOWN_SHEET, "", { sheet: "{{limit}} $t(kind.pdf)" }, "Dosyada {{limit}} $t(kind.pdf) adında bir sayfa yok."],
  [INVALID_VALUE, "command_type", unknownType, "Böyle bir komut türü yok."],
  [INVALID_VALUE, "schedule_expr", { reason: "ERROR_REASON_INVALID_FIELD" }, "Zamanlama sütunu bulunamadı."],
  [999 as TableFaultCause, "", {}, "the server's words"],
])("the cause %i in the column %j is explained", (cause, column, values, expected) => {
  const fault = create(TableFaultSchema, { cause, column, arguments: values, message: "the server's words" });

  expect(explainFault("jobs", report, fault).cause).toBe(expected);
});
