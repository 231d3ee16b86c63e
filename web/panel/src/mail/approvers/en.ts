export const en = {
  approvers: {
    title: "Approvers",
    description:
      "They are asked about each day's list, and one approval is enough. They sign in by a link that is mailed to them.",
    empty: "There are no approvers yet",
    emptyHint: "The daily mail cannot be switched on without one.",
    add: "Add an approver",
    addHint: "Whoever reads this mailbox can see the people on each list, and approve it.",
    confirm: "Add",
    done: "The approver is added.",
    remove: "Remove",
    removeTitle: "Remove {{email}}?",
    removeHint:
      "They are signed out at once, and get no more approval mails. The last approver cannot go while the daily mail is on.",
    removed: "The approver is removed.",
  },
};
