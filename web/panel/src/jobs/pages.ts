export { EditJobPage } from "./EditJobPage";
export { JobPage } from "./JobPage";
export { JobsPage } from "./JobsPage";
export { NewJobPage } from "./NewJobPage";
