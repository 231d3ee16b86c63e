import { Code, ConnectError } from "@connectrpc/connect";
import { afterEach, expect, test, vi } from "vitest";
import { ErrorDetailSchema } from "./gen/dakik/api/v1/error_pb.js";
import { dial, ErrorReason, reasonOf, violationsOf } from "./index.js";

afterEach(() => vi.unstubAllGlobals());

test("a call carries the key, without the line break that a file leaves", async () => {
  const fetch = vi.fn<typeof globalThis.fetch>(
    async () => new Response("", { headers: { "Content-Type": "application/proto" } }),
  );
  vi.stubGlobal("fetch", fetch);

  await dial({ url: "http://dakik.test", key: "secret\n" }).admin.getStatus({});

  expect(new Headers(fetch.mock.calls[0]?.[1]?.headers).get("Authorization")).toBe("Bearer secret");
});

test.each(["", "two words", "gizli-şey"])("the key %j is refused at once", (key) => {
  expect(() => dial({ url: "http://dakik.test", key })).toThrow(/^the API key is empty, or holds/);
});

test("a refusal gives its reason and fields, and another error gives none", () => {
  const value = { reason: ErrorReason.INVALID_FIELD, violations: [{ field: "name", rule: "required" }] };
  const refusal = new ConnectError("", Code.InvalidArgument, undefined, [{ desc: ErrorDetailSchema, value }]);

  expect(reasonOf(refusal)).toBe(ErrorReason.INVALID_FIELD);
  expect(violationsOf(refusal)).toMatchObject(value.violations);
  expect(reasonOf(new Error("offline"))).toBe(ErrorReason.UNSPECIFIED);
  expect(violationsOf(new Error("offline"))).toEqual([]);
});
