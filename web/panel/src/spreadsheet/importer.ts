import type { MessageInitShape } from "@bufbuild/protobuf";
import type { DateOrder, TableReport, UploadSchema } from "@dakik/client/api/v1/table";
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

export interface ImportCall<Plan> {
  upload: MessageInitShape<typeof UploadSchema>;
  /** The dry run's outcome that the person has confirmed. Without one, nothing may change. */
  confirmed?: Plan;
  signal?: AbortSignal;
  onProgress: (progress: Progress) => void;
}

/** What sets one import apart from the others. */
export interface Importer<Plan extends ImportResult> {
  importKind: ImportKind;
  run: (call: ImportCall<Plan>) => Promise<Plan>;
}
