export { EditJobPage } from "./EditJobPage";
export { ImportJobsPage } from "./ImportJobsPage";
export { JobPage } from "./JobPage";
export { JobsPage } from "./JobsPage";
export { NewJobPage } from "./NewJobPage";
