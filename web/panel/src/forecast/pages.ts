export { ForecastPage } from "./ForecastPage";
