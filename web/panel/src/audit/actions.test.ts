import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import { AdminService } from "@dakik/client/admin/v1/admin_service";
import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import { DeviceService } from "@dakik/client/automation/v1/device_service";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { expect, test } from "vitest";
import { en } from "./en";

test("every method that is audited has a translation", () => {
  const audited = [AdminService, AutomationService, DeviceService, NotificationService, WorkflowService]
    .flatMap((service) => service.methods)
    .filter((method) => method.idempotency !== MethodOptions_IdempotencyLevel.NO_SIDE_EFFECTS)
    .map((method) => method.name);

  expect(audited.filter((name) => !(name in en.actions))).toEqual([]);
});
