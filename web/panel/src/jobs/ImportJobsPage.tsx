import { AutomationService } from "@dakik/client/automation/v1/automation_service";
import type { ReactNode } from "react";
import { clientOf } from "../shared/queries";
import { SummaryImportPage } from "./SummaryImportPage";

export function ImportJobsPage(): ReactNode {
  return <SummaryImportPage importKind="jobs" method={clientOf(AutomationService).importJobs} />;
}
