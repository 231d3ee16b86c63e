import type { en } from "./en";

export const tr: typeof en = {
  inZone: "Saat dilimi: {{zone}}",
  remove: "Kaldır",
  done: "Tamam",
  hours: "Saat",
  minutes: "Dakika",
  describe: {
    everyDay: "Her gün saat {{time}}",
    weekdays: "Hafta içi her gün saat {{time}}",
    someDays: "Her {{days}} saat {{time}}",
    interval: "{{period}} arayla",
    once: "Bir kez, {{day}} saat {{time}}",
  },
};
