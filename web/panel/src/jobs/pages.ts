export { EditJobPage } from "./editor/EditJobPage";
export { NewJobPage } from "./editor/NewJobPage";
export { ImportJobsPage } from "./ImportJobsPage";
export { JobPage } from "./JobPage";
export { JobsPage } from "./JobsPage";
