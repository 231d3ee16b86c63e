export { AdjustmentsPage } from "./AdjustmentsPage";
