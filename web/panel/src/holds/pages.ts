export { HoldPage } from "./HoldPage";
export { HoldsPage } from "./HoldsPage";
