import { Role } from "@dakik/client";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { expect, test } from "vitest";
import { mayCall } from "./access";

test("a method is open to the roles that its contract names", () => {
  expect(mayCall([Role.VIEWER], AdminService.method.getStatus)).toBe(true);
  expect(mayCall([Role.VIEWER, Role.OPERATOR], AdminService.method.createApiKey)).toBe(false);
  expect(mayCall([Role.VIEWER, Role.ADMIN], AdminService.method.createApiKey)).toBe(true);
  expect(mayCall([], AdminService.method.getStatus)).toBe(false);
  expect(mayCall([], SignInService.method.signOut)).toBe(true);
});
