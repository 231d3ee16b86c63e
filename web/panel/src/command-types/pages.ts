export { CommandTypesPage } from "./CommandTypesPage";
