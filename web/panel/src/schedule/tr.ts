import type { en } from "./en";

export const tr: typeof en = {
  inZone: "Saat dilimi: {{zone}}",
  remove: "Kaldır",
  done: "Tamam",
  hours: "Saat",
  minutes: "Dakika",
  location: "Konum",
  locationHint: "Enlem ve boylam; örneğin 37.87, 32.49",
  locationInvalid: "Önce enlem olmak üzere iki sayı girin.",
  describe: {
    everyDay: "Her gün saat {{time}}",
    weekdays: "Hafta içi her gün saat {{time}}",
    someDays: "Her {{days}} saat {{time}}",
    interval: "{{period}} arayla",
    once: "Bir kez, {{day}} saat {{time}}",
    everyFewDays: "{{interval, number}} günde bir saat {{time}}",
    everyFewWeeks: "{{interval, number}} haftada bir, {{days}} saat {{time}}",
    inMonths: "{{schedule}} (yalnızca {{months}})",
  },
  sun: {
    everyDay: "Her gün, {{when}}",
    weekdays: "Hafta içi her gün, {{when}}",
    someDays: "Her {{days}}, {{when}}",
    atSunrise: "gün doğumunda",
    atSunset: "gün batımında",
    beforeSunrise: "gün doğumundan {{offset}} önce",
    afterSunrise: "gün doğumundan {{offset}} sonra",
    beforeSunset: "gün batımından {{offset}} önce",
    afterSunset: "gün batımından {{offset}} sonra",
  },
};
