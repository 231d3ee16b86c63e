export { SubscriptionsPage } from "./SubscriptionsPage";
