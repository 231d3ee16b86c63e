export const en = {
  inZone: "Time zone: {{zone}}",
  remove: "Remove",
  done: "Done",
  hours: "Hours",
  minutes: "Minutes",
  describe: {
    everyDay: "Every day at {{time}}",
    weekdays: "Monday to Friday at {{time}}",
    someDays: "Every {{days}} at {{time}}",
    interval: "Every {{period}}",
    once: "Once, on {{day}} at {{time}}",
  },
};
