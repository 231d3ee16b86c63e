export const en = {
  blocklist: {
    title: "Blocklist",
    description: "These addresses get no daily mail, even on a day that has already been approved.",
    empty: "No address is blocked",
    add: "Block an address",
    note: "Note",
    noteHint: "Optional: why it is blocked.",
    confirm: "Block",
    done: "The address is blocked.",
    remove: "Unblock",
    removeTitle: "Unblock {{email}}?",
    removeHint: "The address can be mailed again. On a day where it has already been excluded, it stays so.",
    optedOut: "Opted out",
    optedOutTitle: "This person asked not to be mailed",
    optedOutHint:
      "They opted out through the link in a greeting. Unblock them only if they have asked for the mail again.",
    removeAnyway: "Unblock anyway",
    removed: "The address is unblocked.",
    import: {
      title: "Import addresses to block",
      added: "To be blocked",
      unchanged: "Blocked already, or repeated",
      question_one: "Block {{count, number}} address?",
      question_other: "Block {{count, number}} addresses?",
      done: "The addresses are blocked.",
    },
  },
};
