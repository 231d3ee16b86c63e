import { Role } from "@dakik/client";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { SignInService } from "@dakik/client/admin/v1/sign_in_service";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { expect, test } from "vitest";
import { canCall, hasFewerRights } from "./access";

const caller = (roles: Role[], deviceLabels: Record<string, string> = {}) => ({ roles, deviceLabels });

test("a method is open to the roles that its contract names", () => {
  expect(canCall(caller([Role.VIEWER]), AdminService.method.getStatus)).toBe(true);
  expect(canCall(caller([Role.VIEWER, Role.OPERATOR]), AdminService.method.createApiKey)).toBe(false);
  expect(canCall(caller([Role.VIEWER, Role.ADMIN]), AdminService.method.createApiKey)).toBe(true);
  expect(canCall(caller([]), AdminService.method.getStatus)).toBe(false);
  expect(canCall(caller([]), SignInService.method.signOut)).toBe(true);
});

test("a caller with device labels may call only the methods that keep to them", () => {
  const operator = caller([Role.OPERATOR], { farm: "north" });

  expect(canCall(operator, DeviceService.method.updateDevice)).toBe(true);
  expect(canCall({ ...operator, roles: [Role.VIEWER] }, DeviceService.method.updateDevice)).toBe(false);
  expect(canCall(operator, AdminService.method.getStatus)).toBe(false);
  expect(canCall(operator, WorkflowService.method.listWorkflows)).toBe(false);
  expect(canCall(operator, SignInService.method.signOut)).toBe(true);
});

test("a lost role or a new device label is a loss of rights", () => {
  const north = caller([Role.OPERATOR], { farm: "north" });

  expect(hasFewerRights(north, north)).toBe(false);
  expect(hasFewerRights(caller([Role.OPERATOR, Role.VIEWER]), north)).toBe(false);
  expect(hasFewerRights(north, caller([Role.OPERATOR]))).toBe(true);
  expect(hasFewerRights(caller([Role.OPERATOR], { farm: "south" }), north)).toBe(true);
  expect(hasFewerRights(caller([Role.VIEWER], { farm: "north" }), north)).toBe(true);
});
