export { DayPage } from "./DayPage";
export { MailPage } from "./MailPage";
