/** Goes to the sign-in page by a full load, which leaves nothing of this person in memory for the next. */
export function reloadToSignIn(): void {
  // The browser may keep this page as it is, for its Back button.
  addEventListener("pagehide", () => document.body.toggleAttribute("hidden", true));
  addEventListener("pageshow", () => location.reload());

  location.assign("/sign-in");
}
