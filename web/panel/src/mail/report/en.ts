export const en = {
  report: {
    title: "Report",
    description: "What became of a month's mails. It names nobody.",
    file: "mail-report",
    export: "This month's report, as CSV",
    print: "Print",
    empty: "No day of this month has a record",
    sums: "The month in figures",
    legend:
      "Sent means that the mail server accepted the mail. Not mailed counts the people of days that were cancelled, lost or never finished.",
    dryRuns_one: "{{count, number}} day was a dry run: its mails count as sent, but reached nobody.",
    dryRuns_other: "{{count, number}} days were dry runs: their mails count as sent, but reached nobody.",
    doubtful_one:
      "{{count, number}} day may have been mailed in time that the database lost. Its people count neither as sent nor as not mailed.",
    doubtful_other:
      "{{count, number}} days may have been mailed in time that the database lost. Their people count neither as sent nor as not mailed.",
    exclusions: "Excluded, by reason",
    noExclusions: "Nobody was excluded.",
    noReason: "The reason was not kept",
    lostDays: "Days lost",
    noLostDays: "No day was lost.",
  },
};
