export const en = {
  skip: "Skip to the content",
  menu: "Menu",
  navigation: "Pages",
  section: {
    devices: "Devices",
    season: "Season",
    workflows: "Processes",
    mail: "People",
    administration: "Administration",
  },
  live: "Live",
  behind: "Not live",
  behindHint: "The page cannot be refreshed just now, and may show an old state.",
  paused: "Paused",
  pauseHint: "Pause the automatic refresh",
  resumeHint: "Resume the automatic refresh",
  signOut: "Sign out",
  limitedTo: "Only devices with {{labels}}",
  home: "Go to the start",
  notFound: {
    title: "Page not found",
    hint: "The address may be mistyped, or the link may be an old one.",
  },
  forbidden: {
    title: "Your role cannot open this page",
    hint: "Ask an admin for the role, or sign in another way.",
  },
  outOfScope: {
    title: "You cannot open this page",
    hint: "You are limited to your role and to some devices. Ask an admin for more, or sign in another way.",
  },
  crashed: {
    title: "This page stopped working",
    hint: "Dakik may have been updated since you opened it. Reloading usually helps.",
    reload: "Reload",
  },
};
