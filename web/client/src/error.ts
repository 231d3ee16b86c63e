import { ConnectError } from "@connectrpc/connect";
import { ErrorCause } from "./gen/dakik/api/v1/error_cause_pb.js";
import { type ErrorDetail, ErrorDetailSchema, ErrorReason, type FieldViolation } from "./gen/dakik/api/v1/error_pb.js";
import type { TableReport } from "./gen/dakik/api/v1/table_pb.js";

/** Why Dakik refused a call; UNSPECIFIED for an error that did not come from Dakik, such as a lost connection. */
export function reasonOf(error: unknown): ErrorReason {
  return detailOf(error)?.reason ?? ErrorReason.UNSPECIFIED;
}

/** Which of its reason's refusals an error is, if Dakik tells them apart, with the values for a message. */
export function causeOf(error: unknown): Pick<ErrorDetail, "cause" | "arguments"> {
  const detail = detailOf(error);

  return { cause: detail?.cause ?? ErrorCause.UNSPECIFIED, arguments: detail?.arguments ?? {} };
}

/** The fields that a refusal blames, if any. */
export function violationsOf(error: unknown): FieldViolation[] {
  return detailOf(error)?.violations ?? [];
}

/** Everything that is wrong with an uploaded file, if that is why it was refused. */
export function tableReportOf(error: unknown): TableReport | undefined {
  return detailOf(error)?.table;
}

function detailOf(error: unknown): ErrorDetail | undefined {
  return ConnectError.from(error).findDetails(ErrorDetailSchema)[0];
}
