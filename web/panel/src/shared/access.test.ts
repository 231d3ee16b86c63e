import { Role } from "@dakik/client";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { expect, test } from "vitest";
import { canCall } from "./access";

test("a method is open to the roles that its contract names", () => {
  expect(canCall([Role.VIEWER], AdminService.method.getStatus)).toBe(true);
  expect(canCall([Role.VIEWER, Role.OPERATOR], AdminService.method.createApiKey)).toBe(false);
  expect(canCall([Role.VIEWER, Role.ADMIN], AdminService.method.createApiKey)).toBe(true);
  expect(canCall([], AdminService.method.getStatus)).toBe(false);
  expect(canCall([], SignInService.method.signOut)).toBe(true);
});
