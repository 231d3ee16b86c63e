import type { MessageInitShape } from "@bufbuild/protobuf";
import type { DateOrder, TableFaultCause, TableReport, UploadSchema } from "@dakik/client/api/v1/table";
import type { ComponentType } from "react";
import type { ImportKind } from "./columns";

/** A file's bytes as they were when it was chosen, so that what is imported is what was checked. */
export interface ChosenFile {
  name: string;
  content: Uint8Array;
}

/** How the person wants the file read. */
export interface ReadOptions {
  encoding?: string;
  sheet?: string;
  dateOrder?: DateOrder;
  columns?: Record<string, string>;
  ignoredColumns?: string[];
}

export interface Progress {
  /** Says what the server is doing. */
  stage: "READING" | "CHECKING" | "WAITING" | "WRITING";
  done: number;
  /** 0 if the stage does not count. */
  total: number;
}

/** What a file does, as an import's method answers. */
export interface ImportResult {
  report?: TableReport;
}

export interface ImportCall<Plan, Choices = object> {
  upload: MessageInitShape<typeof UploadSchema>;
  choices: Partial<Choices>;
  /** The dry run's outcome that the person has confirmed. Without one, nothing may change. */
  confirmed?: Plan;
  signal?: AbortSignal;
  onProgress: (progress: Progress) => void;
}

/** What the fields for an import's own choices get. A change has the file checked again. */
export interface ChoiceProps<Plan, Choices> {
  report: TableReport;
  plan: Plan | undefined;
  choices: Partial<Choices>;
  onChange: (choices: Partial<Choices>) => void;
}

/** What sets one import apart from the others. */
export interface Importer<Plan extends ImportResult, Choices = object> {
  importKind: ImportKind;
  run: (call: ImportCall<Plan, Choices>) => Promise<Plan>;
  /** What only this import asks about a file. The faults that its fields `settle` are not listed. */
  choices?: { Fields: ComponentType<ChoiceProps<Plan, Choices>>; settle?: TableFaultCause };
}
