import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { GetStatusResponseSchema } from "@dakik/client/admin/v1/admin_service";
import i18next from "i18next";
import { expect, test } from "vitest";
import { en } from "./en";
import { replicaNotices } from "./notices";

await i18next.init({ lng: "en", resources: { en: { overview: en } }, interpolation: { escapeValue: false } });

type Status = Pick<MessageInitShape<typeof GetStatusResponseSchema>, "database">;

function noticesOf(status: Status): string[] {
  const notices = replicaNotices(create(GetStatusResponseSchema, { replica: "a/1", leader: {}, ...status }));

  return [...notices].map(({ tone, title, detail }) => [tone, title, detail].filter(Boolean).join(" | "));
}

test("a replica that cannot write is named, with the server's reason", () => {
  expect(noticesOf({ database: { writeError: "the disk is full" } })).toEqual([
    "bad | Replica a/1 cannot write to the database | the disk is full",
  ]);
});

test.each([
  [999, []],
  [-999, []],
  [1000, [expect.stringContaining("a/1 is 1 sec ahead of")]],
  [-89_600, [expect.stringContaining("a/1 is 1 min 30 secs behind")]],
])("a replica's clock that is off by %i ms", (milliseconds, expected) => {
  expect(noticesOf({ database: { replicaClockOffset: durationFromMs(milliseconds) } })).toEqual(expected);
});
