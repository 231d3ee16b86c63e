export { HoldsPage } from "./HoldsPage";
