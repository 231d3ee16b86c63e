export const en = {
  title: "Sign in",
  motto: "On time, once, and on the record.",
  or: "or",
  oidc: "Sign in with your work account",
  unverifiedEmail:
    "Your email address is not verified, so it gives you no role in Dakik. Verify it in your work account and try again, or ask an admin.",
  key: {
    label: "API key",
    reveal: "Show or hide the key",
    submit: "Sign in with the key",
  },
  link: {
    label: "Email address",
    hint: "For approvers of the daily mail.",
    submit: "Mail me a link",
    sent: "If {{email}} is an approver's address, a link is on its way. It works once, and only for a short while.",
    again: "Ask again",
    ready: "Your link is ready. It works once, so use it in the browser that you want to work in.",
    cut: "This link has been cut short. Open it from the mail again, or get a new one.",
    dead: "This link has expired or has been used",
    deadHint: "A link works once, and only for a short while. Ask for a new one below: it leads to the same page.",
    deadNoMail: "A link works once, and only for a short while. Sign in below to carry on.",
    use: "Sign in and continue",
    "new": "Get a new link",
  },
  expired: {
    title: "Your sign-in has ended",
    hint: "Sign in again to carry on. What you typed is still here.",
    leave: "Leave this page",
  },
};
