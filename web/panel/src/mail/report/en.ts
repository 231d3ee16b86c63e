export const en = {
  report: {
    title: "Report",
    description: "What became of a month's mails. It names nobody.",
    file: "mail-report",
    print: "Print",
    empty: "No day of this month has a record",
    sums: "The month in figures",
    legend:
      "Sent means that the mail server accepted the mail. Not mailed counts the people of days that were cancelled, lost or never finished.",
    exclusions: "Excluded, by reason",
    noExclusions: "Nobody was excluded.",
    noReason: "The reason was not kept",
    lostDays: "Days lost",
    noLostDays: "No day was lost.",
  },
};
