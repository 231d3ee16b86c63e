/** Where to go once signed in. Anybody can write a link, so only a path of this site is taken from it. */
export function returnPath(wanted: string | undefined): string {
  // Browsers read a backslash as a slash and drop tabs and line breaks, so each could make "//another.host".
  return wanted !== undefined && /^\/(?!\/|sign-in)[^\\\t\n\r]*$/.test(wanted) ? wanted : "/";
}
