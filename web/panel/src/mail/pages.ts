export { ApproversPage } from "./ApproversPage";
export { BlocklistPage } from "./BlocklistPage";
export { DayPage } from "./day/DayPage";
export { MailPage } from "./MailPage";
export { SettingsPage } from "./settings/SettingsPage";
export { TemplatePage } from "./settings/TemplatePage";
