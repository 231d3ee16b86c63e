/** Where to go once signed in. Anybody can write a link, so only a path of this site is taken from it. */
export function returnPath(wanted: string | undefined): string {
  // Browsers read a backslash as a slash and drop tabs and line breaks, so each could make "//another.host".
  return wanted !== undefined && /^\/(?!\/|sign-in)[^\\\t\n\r]*$/.test(wanted) ? wanted : "/";
}

/** Where a mailed link leads. Its token ends in `_` and that path in hexadecimal, which outlasts the link itself. */
export function pathInToken(token: string): string {
  const hex = token.match(/_((?:[0-7][0-9a-f])+)$/)?.[1];

  return returnPath(hex?.replace(/../g, (byte) => String.fromCharCode(Number.parseInt(byte, 16))));
}
